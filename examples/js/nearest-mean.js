// Classifies Fashion-MNIST by the nearest class mean.
// The data set is by Han Xiao, Kashif Rasul and Roland Vollgraf (Zalando Research, MIT licence).
// Usage: gjs -m nearest-mean.js [FOLDER]

import Gio from 'gi://Gio';
import GTensor from 'gi://GTensor?version=1.0';

const {DataType, Scope, Tensor} = GTensor;

const FOLDER = ARGV[0] || '/usr/share/datasets/fashion-mnist';
const N_CLASSES = 10;
const N_PIXELS = 28 * 28;
const IMAGES_HEADER = 16;
const LABELS_HEADER = 8;

// Reads a gzipped IDX file of bytes, as rows of the given width.
function readIdx(name, header, width) {
    const packed = Gio.File.new_for_path(`${FOLDER}/${name}`).read(null);
    const gzip = Gio.ZlibDecompressor.new(Gio.ZlibCompressorFormat.GZIP);
    const output = Gio.MemoryOutputStream.new_resizable();
    output.splice(Gio.ConverterInputStream.new(packed, gzip),
        Gio.OutputStreamSpliceFlags.CLOSE_TARGET, null);
    const data = output.steal_as_bytes();
    const whole = Tensor.new(DataType.from_name('ui8'), data, [data.get_size()], [], []);
    return whole.slice(header, data.get_size()).reshape([-1, width]);
}

const trainImages = readIdx('train-images-idx3-ubyte.gz', IMAGES_HEADER, N_PIXELS);
const trainLabels = readIdx('train-labels-idx1-ubyte.gz', LABELS_HEADER, 1);
const testImages = readIdx('t10k-images-idx3-ubyte.gz', IMAGES_HEADER, N_PIXELS);
const testLabels = readIdx('t10k-labels-idx1-ubyte.gz', LABELS_HEADER, 1);
const nImages = testLabels.get_size();
const distances = Tensor.empty(DataType.from_name('f64'), [nImages, N_CLASSES]);

for (let label = 0; label < N_CLASSES; label++) {
    // The collector doesn't see a tensor's memory, so a scope releases the intermediates.
    const scope = new Scope();
    const members = trainLabels.eq(Tensor.literal_int64(label));
    const mean = trainImages.multiply(members).sum_axes([0], false).divide(members.sum());
    distances.index_axis(1, label).assign(testImages.subtract(mean).square().sum_axes([1], false));
    scope.close();
}

const nRight = distances.argmin_axes([1], true).eq(testLabels).sum();
print(`${nRight.to_string()} of ${nImages} test images right`);
