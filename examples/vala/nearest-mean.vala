// Classifies Fashion-MNIST by the nearest class mean.
// The data set is by Han Xiao, Kashif Rasul and Roland Vollgraf (Zalando Research, MIT licence).
// Usage: nearest-mean-vala [FOLDER]

using GTensor;

Tensor read_idx (string stem) throws GLib.Error {
    return Tensor.load (@"$stem-ubyte.gz");
}

void classify (string folder) throws GLib.Error {
    var f64 = new Float64DataType ();
    var images = read_idx (@"$folder/train-images-idx3").reshape ({ -1, 28 * 28 });
    var members = read_idx (@"$folder/train-labels-idx1").one_hot (10, f64).transpose ();
    var means = members.matmul (images).divide (members.sum_axes ({ 1 }, true));

    // The squared distance, less the image's own squared length, which is the same for every class.
    var tests = read_idx (@"$folder/t10k-images-idx3").reshape ({ -1, 28 * 28 });
    var products = tests.matmul (means.transpose ()).multiply (Tensor.literal_double (2));
    var distances = means.square ().sum_axes ({ 1 }, false).subtract (products);
    var hits = distances.argmin_axes ({ 1 }, false).eq (read_idx (@"$folder/t10k-labels-idx1"));
    print (@"$(hits.sum ()) of $(hits.size) test images right\n");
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
