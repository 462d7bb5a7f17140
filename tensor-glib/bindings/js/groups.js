// Lets add_group() take the new group's settings by name, as an optimiser's constructor does.

import GTensor from 'gi://GTensor?version=1.0';

import {isOptions} from './options.js';
import {describe} from './values.js';

const {prototype} = GTensor.Optimizer;

// Gives pairs of C's name and a number, or throws before anything has changed.
function listSettings(optimizer, options) {
    const given = Object.entries(options).filter(([, value]) => value !== undefined);
    const settings = given.map(([key, value]) => {
        const name = key.replace(/[A-Z]/g, letter => `_${letter.toLowerCase()}`);

        // For an unknown name, this throws an error that lists the known ones.
        optimizer.get_setting(0, name);
        if (typeof value !== 'number' && typeof value !== 'boolean')
            throw new TypeError(`add_group: expected a number for ${key}, not ${describe(value)}`);
        return [name, Number(value)];
    });
    // Nesterov's method needs a momentum, so it is switched off first, or on last.
    const rank = ([name, value]) => name === 'nesterov' ? 2 * value - 1 : 0;

    return settings.sort((a, b) => rank(a) - rank(b));
}

export function acceptGroupSettings() {
    const addGroup = prototype.add_group;

    prototype.add_group = function (...values) {
        if (values.length !== 2 || !isOptions(values[1]))
            return addGroup.apply(this, values);
        const settings = listSettings(this, values[1]);

        addGroup.call(this, values[0]);
        for (const [name, value] of settings)
            this.set_setting(this.get_n_groups() - 1, name, value);
        return true;
    };
}
