// Lets add_group() take the new group's settings by name, as an optimiser's constructor does.

import GLib from 'gi://GLib';
import GTensor from 'gi://GTensor?version=1.0';

import {isOptions} from './options.js';
import {describe} from './values.js';

const {Optimizer, Tensor} = GTensor;
const {prototype} = Optimizer;

// Gives pairs of C's name and a number, or throws before anything has changed.
function listSettings(optimizer, options) {
    const given = Object.entries(options).filter(([, value]) => value !== undefined);

    return given.map(([key, value]) => {
        const name = key.replace(/[A-Z]/g, letter => `_${letter.toLowerCase()}`);

        // For an unknown name, this throws an error that lists the known ones.
        optimizer.get_setting(0, name);
        if (typeof value !== 'number' && typeof value !== 'boolean')
            throw new TypeError(`add_group: expected a number for ${key}, not ${describe(value)}`);
        return [name, Number(value)];
    });
}

function applySettings(optimizer, settings) {
    for (const [name, value] of settings)
        optimizer.set_setting(optimizer.get_n_groups() - 1, name, value);
}

// Gives an optimiser that refuses the same values as a new group of this one would.
function makeStandIn(optimizer) {
    const parameter = Tensor.zeros([1]);

    parameter.set_requires_grad(true);
    try {
        optimizer.get_setting(0, 'momentum');
        return Optimizer.sgd([parameter]);
    } catch (error) {
        // Only SGD has a momentum.
        if (error instanceof GLib.Error)
            return Optimizer.adam([parameter]);
        throw error;
    }
}

export function acceptGroupSettings() {
    const addGroup = prototype.add_group;

    prototype.add_group = function (...values) {
        if (values.length !== 2 || !isOptions(values[1]))
            return addGroup.apply(this, values);
        const settings = listSettings(this, values[1]);

        // A group can't be removed, so a bad value must be found before it is added.
        applySettings(makeStandIn(this), settings);
        addGroup.call(this, values[0]);
        applySettings(this, settings);
        return true;
    };
}
