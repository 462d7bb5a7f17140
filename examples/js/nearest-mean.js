// Classifies Fashion-MNIST by the nearest class mean.
// The data set is by Han Xiao, Kashif Rasul and Roland Vollgraf (Zalando Research, MIT licence).
// Usage: gjs -m nearest-mean.js [FOLDER]

// Once installed, the module is in PREFIX/share/tensor-glib-1.0/js.
import {Tensor} from '../../tensor-glib/bindings/js/tensor-glib.js';

const FOLDER = ARGV[0] || '/usr/share/datasets/fashion-mnist';

const read = name => Tensor.load(`${FOLDER}/${name}-ubyte.gz`);
const readImages = part => read(`${part}-images-idx3`).reshape([-1, 28 * 28]).astype('f64');
const readLabels = part => read(`${part}-labels-idx1`);

const images = readImages('train');
const members = readLabels('train').one_hot(10, 'f64').transpose();
const means = members.matmul(images).divide(members.sum_axes([1], true));

// The squared distance, less the image's own squared length, which is the same for every class.
const products = readImages('t10k').matmul(means.transpose());
const distances = means.square().sum_axes([1]).subtract(products.multiply(2));
const hits = distances.argmin_axes([1]).eq(readLabels('t10k'));
print(`${hits.sum()} of ${hits.size} test images right`);
