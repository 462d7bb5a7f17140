// Classifies Fashion-MNIST by the nearest class mean.
// The data set is by Han Xiao, Kashif Rasul and Roland Vollgraf (Zalando Research, MIT licence).
// Usage: nearest-mean-vala [FOLDER]

using GTensor;

const int N_CLASSES = 10;
const int N_PIXELS = 28 * 28;
const int IMAGES_HEADER = 16;
const int LABELS_HEADER = 8;

// Reads a gzipped IDX file of bytes, as rows of the given width.
Tensor read_idx (string folder, string name, int header, int width) throws GLib.Error {
    var packed = File.new_build_filename (folder, name).read ();
    var gzip = new ZlibDecompressor (ZlibCompressorFormat.GZIP);
    var output = new MemoryOutputStream.resizable ();
    output.splice (new ConverterInputStream (packed, gzip), OutputStreamSpliceFlags.CLOSE_TARGET);
    var data = output.steal_as_bytes ();
    var whole = new Tensor (DataType.from_name ("ui8"), data, { data.length }, null, null);
    return whole[header:data.length].reshape ({ -1, width });
}

void classify (string folder) throws GLib.Error {
    var train_images = read_idx (folder, "train-images-idx3-ubyte.gz", IMAGES_HEADER, N_PIXELS);
    var train_labels = read_idx (folder, "train-labels-idx1-ubyte.gz", LABELS_HEADER, 1);
    var test_images = read_idx (folder, "t10k-images-idx3-ubyte.gz", IMAGES_HEADER, N_PIXELS);
    var test_labels = read_idx (folder, "t10k-labels-idx1-ubyte.gz", LABELS_HEADER, 1);
    var n_images = test_labels.get_size ();
    var distances = Tensor.empty (DataType.from_name ("f64"), { n_images, N_CLASSES });

    for (var label = 0; label < N_CLASSES; label++) {
        var members = train_labels.eq (Tensor.literal_int64 (label));
        var mean = train_images.multiply (members).sum_axes ({ 0 }, false).divide (members.sum ());
        var to_mean = test_images.subtract (mean).square ().sum_axes ({ 1 }, false);
        distances.index_axis (1, label).assign (to_mean);
    }

    var n_right = distances.argmin_axes ({ 1 }, true).eq (test_labels).sum ();
    print (@"$n_right of $n_images test images right\n");
}

int main (string[] args) {
    try {
        classify (args.length > 1 ? args[1] : "/usr/share/datasets/fashion-mnist");
        return 0;
    } catch (GLib.Error error) {
        printerr ("%s\n", error.message);
        return 1;
    }
}
