// Trains a 784-256-10 network to classify Fashion-MNIST.
// The data set is by Han Xiao, Kashif Rasul and Roland Vollgraf (Zalando Research, MIT licence).
// Usage: gjs -m train.js [--device=NAME] [FOLDER [CHECKPOINT.safetensors, saved and resumed]]

import GLib from 'gi://GLib';

// Once installed, the module is in PREFIX/share/tensor-glib-1.0/js.
import {Generator, Optimizer, Tensor, load, save, tidy}
    from '../../tensor-glib/bindings/js/tensor-glib.js';

const OPTION = ARGV.find(each => each.startsWith('--device='));
const DEVICE = OPTION ? OPTION.split('=')[1] : 'cpu';
const [FOLDER = '/usr/share/datasets/fashion-mnist', CHECKPOINT] =
    ARGV.filter(each => each !== OPTION);
const N_EPOCHS = 10;
const BATCH_SIZE = 128;

const read = name => load(`${FOLDER}/${name}-ubyte.gz`).to_device(DEVICE);
const [images, labels] = ['train-images-idx3', 'train-labels-idx1'].map(read);
const [testImages, testLabels] = ['t10k-images-idx3', 't10k-labels-idx1'].map(read);

const generator = Generator.new(0);
generator.set_device(DEVICE);
const model = new Map([
    ['hidden.weight', generator.uniform('f32', [256, 784], -1 / 28, 1 / 28)],
    ['hidden.bias', generator.uniform('f32', [256], -1 / 28, 1 / 28)],
    ['output.weight', generator.uniform('f32', [10, 256], -1 / 16, 1 / 16)],
    ['output.bias', generator.uniform('f32', [10], -1 / 16, 1 / 16)],
]);
const optimizer = Optimizer.adam([...model.values()], {lr: 0.001});

let nDone = 0;
if (CHECKPOINT && GLib.file_test(CHECKPOINT, GLib.FileTest.EXISTS)) {
    const saved = load(CHECKPOINT);
    model.forEach((parameter, name) => parameter.assign(saved.get(name).to_device(DEVICE)));
    optimizer.set_state(saved);
    nDone = Number(saved.get('epoch'));
}
for (const parameter of model.values())
    parameter.requiresGrad = true;

function predict(batch) {
    return batch.reshape([-1, 784]).divide(255)
        .linear(model.get('hidden.weight'), model.get('hidden.bias')).relu()
        .linear(model.get('output.weight'), model.get('output.bias'));
}

function trainOn(picks) {
    const loss = predict(images.take(picks, 0)).cross_entropy(labels.take(picks, 0));
    optimizer.zero_grad();
    loss.backward();
    optimizer.step();
    return loss.item();
}

for (let epoch = nDone + 1; epoch <= N_EPOCHS; epoch++) {
    const order = Generator.new(epoch).permutation(labels.size).to_device(DEVICE);
    const losses = [];
    for (let start = 0; start < order.size; start += BATCH_SIZE)
        losses.push(tidy(() => trainOn(order.slice(start, start + BATCH_SIZE))));

    const loss = losses.reduce((a, b) => a + b) / losses.length;
    const right = tidy(() => predict(testImages).argmax(1).eq(testLabels).mean().item());
    print(`epoch ${epoch}: loss ${loss.toFixed(4)}, test accuracy ${(100 * right).toFixed(2)}%`);
    if (CHECKPOINT) {
        const number = Tensor.literal_int64(epoch);
        save(CHECKPOINT, new Map([...optimizer.get_state(), ...model, ['epoch', number]]));
    }
}
