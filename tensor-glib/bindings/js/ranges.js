// C's linspace takes doubles, so an end that is a BigInt goes to linspace_scalars.

import GTensor from 'gi://GTensor?version=1.0';

import {makeArranger} from './options.js';
import SIGNATURES from './signatures.js';

const {Device, Tensor} = GTensor;

export function acceptExactEnds() {
    const arrange = makeArranger(SIGNATURES.Tensor.find(each => each.name === 'linspace'));

    for (const owner of [Tensor, Device.prototype]) {
        const withDoubles = owner.linspace;

        owner.linspace = function (...given) {
            const values = arrange(given);

            if (!values.slice(1, 3).some(end => typeof end === 'bigint'))
                return withDoubles.apply(this, values);
            return (this instanceof Device ? this : Device.get_cpu()).linspace_scalars(...values);
        };
    }
}
