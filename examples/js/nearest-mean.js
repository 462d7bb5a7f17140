// Classifies Fashion-MNIST by the nearest class mean.
// The data set is by Han Xiao, Kashif Rasul and Roland Vollgraf (Zalando Research, MIT licence).
// Usage: gjs -m nearest-mean.js [FOLDER]

import Gio from 'gi://Gio';

// Once installed, the module is in PREFIX/share/tensor-glib-1.0/js.
import {Tensor} from '../../tensor-glib/bindings/js/tensor-glib.js';

const FOLDER = ARGV[0] || '/usr/share/datasets/fashion-mnist';

function readIdx(name, header) {
    const packed = Gio.File.new_for_path(`${FOLDER}/${name}-ubyte.gz`).read(null);
    const gzip = Gio.ZlibDecompressor.new(Gio.ZlibCompressorFormat.GZIP);
    const output = Gio.MemoryOutputStream.new_resizable();
    output.splice(Gio.ConverterInputStream.new(packed, gzip),
        Gio.OutputStreamSpliceFlags.CLOSE_TARGET, null);
    const data = output.steal_as_bytes();
    return Tensor.from_bytes('ui8', data, [data.get_size()]).at({start: header});
}

const readImages = part => readIdx(`${part}-images-idx3`, 16).reshape([-1, 28 * 28]).astype('f64');
const readLabels = part => readIdx(`${part}-labels-idx1`, 8);

const images = readImages('train');
const members = readLabels('train').one_hot(10, 'f64').transpose();
const means = members.matmul(images).divide(members.sum_axes([1], true));

// The squared distance, less the image's own squared length, which is the same for every class.
const products = readImages('t10k').matmul(means.transpose());
const distances = means.square().sum_axes([1]).subtract(products.multiply(2));
const hits = distances.argmin_axes([1]).eq(readLabels('t10k'));
print(`${hits.sum()} of ${hits.size} test images right`);
