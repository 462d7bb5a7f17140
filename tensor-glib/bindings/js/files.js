// Loading and saving, for any kind of file and with options as a plain object.

import GLib from 'gi://GLib';
import GTensor from 'gi://GTensor?version=1.0';
import Gio from 'gi://Gio';

import {countBytes} from './memory.js';
import SIGNATURES from './signatures.js';
import {describe, toTensor} from './values.js';

const {Bundle, FileOptions, Reader} = GTensor;

const LIST_SETTERS = ['set_columns_by_name', 'set_column_names', 'set_column_units', 'set_titles'];

// Gives the suffix of the C function that takes this kind of file.
function classify(file, caller) {
    if (typeof file === 'string')
        return '';
    if (file instanceof Gio.File)
        return '_file';
    if (file instanceof Gio.InputStream || file instanceof Gio.OutputStream)
        return '_stream';
    if (file instanceof GLib.Bytes || file instanceof Uint8Array)
        return '_bytes';
    throw new TypeError(`${caller}: expected a path, a file or a stream, not ${describe(file)}`);
}

// The asynchronous functions take only files and streams.
function toGio(file) {
    if (file instanceof GLib.Bytes || file instanceof Uint8Array) {
        countBytes(file);
        return Gio.MemoryInputStream.new_from_bytes(file);
    }
    return typeof file === 'string' ? Gio.File.new_for_path(file) : file;
}

function entriesOf(value) {
    return value instanceof Map ? [...value] : Object.entries(value);
}

function isTable(value) {
    return value instanceof Map || value.constructor === Object || value.constructor === undefined;
}

function isNumber(value) {
    return typeof value === 'number' || typeof value === 'bigint';
}

// A lone string or number is a list of one.
function toList(value) {
    return typeof value === 'string' || isNumber(value) ? [value] : value;
}

function chooseColumns(options, value) {
    const columns = toList(value);
    const names = Array.isArray(columns) ? columns.filter(each => typeof each === 'string') : [];

    if (names.length === 0)
        options.set_columns(columns);
    else if (names.length === columns.length)
        options.set_columns_by_name(names);
    else
        throw new TypeError('columns takes either names or places, not both');
}

function listOptions() {
    const setters = SIGNATURES.FileOptions.filter(each => each.name.startsWith('set_'));
    const toKey = ({name}) => name.slice(4).replace(/_(.)/g, (_, letter) => letter.toUpperCase());

    return [...setters.map(toKey), 'progress', 'cancellable'];
}

// Each key is a setter of FileOptions, so new ones need no code here.
function toOptions(values) {
    const options = FileOptions.new();

    for (const [key, value] of Object.entries(values)) {
        const setter = `set_${key.replace(/[A-Z]/g, letter => `_${letter.toLowerCase()}`)}`;
        if (value === undefined || value === null || key === 'cancellable')
            continue;
        if (key === 'progress')
            options.connect(key, (source, done, total) => value(done, total));
        else if (key === 'columns')
            chooseColumns(options, value);
        else if (setter === 'set_missing_values')
            options[setter]([...toList(value)].map(each => isNumber(each) ? `${each}` : each));
        else if (LIST_SETTERS.includes(setter))
            options[setter](toList(value));
        else if (!Object.getOwnPropertyNames(FileOptions.prototype).includes(setter))
            throw new TypeError(`${key} is not an option (known: ${listOptions().join(', ')})`);
        else if (isTable(value))
            entriesOf(value).forEach(item => options[setter](...item));
        else
            options[setter](value);
    }
    return options;
}

function call(owner, verb, file, options, suffix = '') {
    const name = `${verb}${classify(file, verb)}${suffix}`;
    return owner[name](file, toOptions(options), options.cancellable);
}

function fromBundle(bundle) {
    const tensors = new Map(bundle);
    return tensors.size === 1 && tensors.has('') ? tensors.get('') : tensors;
}

export function toBundle(tensors) {
    const bundle = Bundle.new();
    entriesOf(tensors).forEach(item => bundle.insert(...item));
    return bundle;
}

function toContent(tensors, file) {
    if (classify(file, 'save') === '_bytes')
        throw new TypeError('save: bytes can\'t be written to; use save_bytes');
    if (tensors instanceof Bundle)
        return tensors;
    if (tensors === null || tensors === undefined || !isTable(tensors))
        return toTensor(tensors, 'save');
    return toBundle(tensors);
}

export function load(file, options = {}) {
    return fromBundle(call(Bundle, 'load', file, options));
}

export async function loadAsync(file, options = {}) {
    return fromBundle(await call(Bundle, 'load', toGio(file), options, '_async'));
}

export function save(file, tensors, options = {}) {
    call(toContent(tensors, file), 'save', file, options);
}

export async function saveAsync(file, tensors, options = {}) {
    await call(toContent(tensors, file), 'save', toGio(file), options, '_async');
}

export function open(file, options = {}) {
    return call(Reader, 'open', file, options);
}
