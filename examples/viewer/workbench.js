// Holds a file's tensors and draws formulas of them, on other threads. It knows nothing of GTK.
//
// A window may sit idle for hours, so it releases large tensors at once, without waiting for the
// collector. A call that is still reading a released tensor keeps its memory alive.

import Gio from 'gi://Gio';

// Once installed, the module is in PREFIX/share/tensor-glib-1.0/js.
import GTensor, {Tensor, evaluateAsync, loadAsync, tidy}
    from '../../tensor-glib/bindings/js/tensor-glib.js';

// A larger result is thinned out, so that handing it to the window takes no time.
const MAX_SIDE = 2048;

// From the least finite value, as black, to the greatest, as white.
const STRETCH = `
    finite = where(isfinite(y), f64(y), nan)
    low = nanmin(finite); high = nanmax(finite)
    ui8(round((y - low) / (high - low) * 255)), low, high`;

const release = tensors => [...tensors].forEach(tensor => tensor.release());
const describe = tensor => `${tensor.dtype} [${tensor.get_shape().join(', ')}]`;
const brief = number => Number(number.item().toPrecision(4));

function isPicture(tensor) {
    const shape = tensor.get_shape();
    return tensor.get_size() > 0 && !['c64', 'c128'].includes(tensor.dtype) &&
        (shape.length === 2 || shape.length === 3 && [1, 3, 4].includes(shape[2]));
}

// Gives rows of red, green and blue bytes.
function toPixels(levels) {
    return tidy(() => {
        const step = Math.ceil(Math.max(...levels.get_shape().slice(0, 2)) / MAX_SIDE);
        const channels = levels.ndim === 2 ? 'new_axis' : {stop: 3};
        const kept = levels.at({step}, {step}, channels);
        const [height, width] = kept.get_shape();
        const bytes = kept.broadcast_to([height, width, 3]).to_bytes(GTensor.Order.ROW_MAJOR);
        return {width, height, bytes};
    });
}

async function draw(y, cancellable) {
    if (!isPicture(y))
        return {summary: describe(y), text: y.to_string()};
    if (y.dtype === 'ui8')
        return {summary: describe(y), pixels: toPixels(y)};

    const [levels, low, high] = await evaluateAsync(STRETCH, {y}, cancellable);
    try {
        const summary = `${describe(y)}, from ${brief(low)} to ${brief(high)}`;
        return {summary, pixels: toPixels(levels)};
    } finally {
        release([levels, low, high]);
    }
}

// Runs one job at a time: a new one cancels the last, which then gives null however it ends.
class Latest {
    cancel() {
        if (this._cancellable)
            this._cancellable.cancel();
    }

    async run(job) {
        this.cancel();
        const cancellable = this._cancellable = new Gio.Cancellable();
        try {
            const result = await job(cancellable);
            return cancellable.is_cancelled() ? null : result;
        } catch (error) {
            if (cancellable.is_cancelled())
                return null;
            throw error;
        }
    }
}

export class Workbench {
    constructor() {
        this.inputs = new Map();
        this._loading = new Latest();
        this._drawing = new Latest();
    }

    // Gives a description of the inputs. The file's first tensor is x, and any that have names go
    // by them too, with _ for what can't be in a formula.
    open(file) {
        return this._loading.run(async cancellable => {
            const content = await loadAsync(file, {cancellable});
            const tensors = content instanceof Tensor ? [['x', content]] : [...content];

            if (cancellable.is_cancelled()) {
                release(tensors.map(([, tensor]) => tensor));
                return null;
            }
            if (tensors.length === 0)
                throw new Error(`${file.get_basename()} has no tensors`);
            this._drawing.cancel();
            release(this.inputs.values());
            this.inputs = new Map([['x', tensors[0][1]],
                ...tensors.map(([name, tensor]) => [name.replace(/^(?=\d)|\W/g, '_'), tensor])]);
            return [...this.inputs].map(([name, each]) => `${name}: ${describe(each)}`).join('; ');
        });
    }

    // Gives a summary of the formula's first output, and its pixels or else its text.
    apply(formula) {
        return this._drawing.run(async cancellable => {
            const outputs = [await evaluateAsync(formula, this.inputs, cancellable)].flat();
            try {
                return await draw(outputs[0], cancellable);
            } finally {
                release(outputs);
            }
        });
    }

    close() {
        this._loading.cancel();
        this._drawing.cancel();
        release(this.inputs.values());
        this.inputs.clear();
    }
}
