// Trains a 784-256-10 network to classify Fashion-MNIST.
// The data set is by Han Xiao, Kashif Rasul and Roland Vollgraf (Zalando Research, MIT licence).
// Usage: train-vala [--device=NAME] [FOLDER [CHECKPOINT.safetensors, to save to and resume from]]

using GTensor;

const int N_EPOCHS = 10;
const int BATCH_SIZE = 128;
const string[] NAMES = { "hidden.weight", "hidden.bias", "output.weight", "output.bias" };

Tensor predict (Tensor[] model, Tensor images) throws GLib.Error {
    var pixels = images.reshape ({ -1, 784 }).divide (Tensor.literal_double (255));
    return pixels.linear (model[0], model[1]).relu ().linear (model[2], model[3]);
}

// Shows the network each image once, and gives the mean loss of the batches.
double train (Tensor[] model, Optimizer optimizer, Tensor images, Tensor labels, int epoch)
        throws GLib.Error {
    var order = new Generator (epoch).permutation (labels.size).to_device (labels.device);
    var total = 0.0;
    var n_batches = 0;
    for (int64 start = 0; start < order.size; start += BATCH_SIZE, n_batches++) {
        var picks = order[start : start + BATCH_SIZE];
        var loss = predict (model, images.take (picks, 0)).cross_entropy (labels.take (picks, 0));
        optimizer.zero_grad ();
        loss.backward ();
        optimizer.step ();
        total += loss.to_double ();
    }
    return total / n_batches;
}

void run (string folder, string? checkpoint, Device device) throws GLib.Error {
    var images = Tensor.load (@"$folder/train-images-idx3-ubyte.gz").to_device (device);
    var labels = Tensor.load (@"$folder/train-labels-idx1-ubyte.gz").to_device (device);
    var test_images = Tensor.load (@"$folder/t10k-images-idx3-ubyte.gz").to_device (device);
    var test_labels = Tensor.load (@"$folder/t10k-labels-idx1-ubyte.gz").to_device (device);

    var generator = new Generator (0);
    generator.set_device (device);
    Tensor[] model = {
        generator.uniform (F32, { 256, 784 }, -1.0 / 28, 1.0 / 28),
        generator.uniform (F32, { 256 }, -1.0 / 28, 1.0 / 28),
        generator.uniform (F32, { 10, 256 }, -1.0 / 16, 1.0 / 16),
        generator.uniform (F32, { 10 }, -1.0 / 16, 1.0 / 16),
    };
    var optimizer = Optimizer.adam (model, 0.001);

    var n_done = 0;
    if (checkpoint != null && FileUtils.test (checkpoint, EXISTS)) {
        var saved = Bundle.load (checkpoint);
        for (var i = 0; i < model.length; i++) {
            model[i].assign (saved[NAMES[i]].to_device (device));
        }
        optimizer.set_state (saved);
        n_done = (int) saved["epoch"].to_int64 ();
    }
    foreach (var parameter in model) {
        parameter.set_requires_grad (true);
    }

    for (var epoch = n_done + 1; epoch <= N_EPOCHS; epoch++) {
        var loss = train (model, optimizer, images, labels, epoch);
        var guesses = predict (model, test_images).argmax_axes ({ 1 }, false);
        var right = guesses.eq (test_labels).mean ().to_double ();
        print ("epoch %d: loss %.4f, test accuracy %.2f%%\n", epoch, loss, 100 * right);
        if (checkpoint != null) {
            var state = optimizer.get_state ();
            for (var i = 0; i < model.length; i++) {
                state[NAMES[i]] = model[i];
            }
            state["epoch"] = Tensor.literal_int64 (epoch);
            state.save (checkpoint);
        }
    }
}

int main (string[] args) {
    string? device = null;
    OptionEntry[] options = { { "device", 0, 0, STRING, ref device, "Train on NAME", "NAME" }, {} };
    var context = new OptionContext ("[FOLDER [CHECKPOINT]]");
    context.add_main_entries (options, null);
    try {
        context.parse (ref args);
        run (args.length > 1 ? args[1] : "/usr/share/datasets/fashion-mnist",
             args.length > 2 ? args[2] : null, Device.from_name (device ?? "cpu"));
        return 0;
    } catch (GLib.Error error) {
        printerr ("%s\n", error.message);
        return 1;
    }
}
