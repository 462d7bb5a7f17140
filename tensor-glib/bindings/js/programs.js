// Kernel programs, with their buffers in an object or a map.

import GTensor from 'gi://GTensor?version=1.0';

import {isRow} from './nested-arrays.js';
import {toTensor} from './values.js';

const {BufferKind, Tensor} = GTensor;

function toArguments(program, nGroups, buffers, cancellable) {
    const named = new Map(buffers instanceof Map ? buffers : Object.entries(buffers));
    const declared = program.get_buffer_names();

    for (const [name, value] of named) {
        if (!(value instanceof Tensor) && program.get_buffer_kind(name) === BufferKind.READ_WRITE)
            throw new TypeError(`run: ${name} is read_write, so it needs a tensor to store to`);
        if (declared.includes(name) &&
            program.get_buffer_data_type(name) instanceof GTensor.IntegerDataType)
            named.set(name, toTensor(value, 'run', true));
    }
    const counts = isRow(nGroups) ? nGroups : [nGroups];
    return [counts, [...named.keys()], [...named.values()], cancellable];
}

export const programMethods = {
    run(nGroups, buffers = {}, cancellable = null) {
        this.launch(...toArguments(this, nGroups, buffers, cancellable));
    },
    async runAsync(nGroups, buffers = {}, cancellable = null) {
        await this.launch_async(...toArguments(this, nGroups, buffers, cancellable));
    },
    toString() {
        return this.to_string();
    },
};
