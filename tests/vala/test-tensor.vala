using GTensor;

delegate void Attempt () throws GLib.Error;

void succeeds (Attempt attempt) {
    try {
        attempt ();
    } catch (GLib.Error error) {
        assert_no_error (error);
    }
}

void fails (GLib.Error expected, Attempt attempt) {
    try {
        attempt ();
        assert_not_reached ();
    } catch (GLib.Error error) {
        assert_error (error, expected.domain, expected.code);
        assert_true (expected.message in error.message);
    }
}

void assert_values (Tensor actual, double[] expected) throws GLib.Error {
    var values = actual.to_doubles ();
    assert_true (values.length == expected.length);
    for (var i = 0; i < values.length; i++) {
        assert_true (values[i] == expected[i]);
    }
}

Tensor matrix () throws GLib.Error {
    return Tensor.from_doubles ({ 1, 2, 3, 4, 5, 6 }, { 3, 2 });
}

Tensor tensor (int64[] shape, int64[]? strides = null, string[]? names = null) throws GLib.Error {
    return new Tensor (DataType.from_name ("i8"), new Bytes ("abcdef".data), shape, strides, names);
}

void check_arrays () throws GLib.Error {
    assert_values (matrix ().transpose (), { 1, 3, 5, 2, 4, 6 });
    assert_values (Tensor.from_doubles ({ 7 }, {}), { 7 });
    assert_values (Tensor.from_doubles ({}, { 2, 0 }), {});
    assert_true (Tensor.from_int64s ({ int64.MAX - 1 }, { 1 }).to_int64s ()[0] == int64.MAX - 1);
}

void check_properties () throws GLib.Error {
    var t = matrix ();
    assert_true (t.size == 6 && t.n_dimensions == 2 && t.shape[0] == 3);
    assert_true (t.shape.length == 2 && t.strides[0] == 16 && t.strides[1] == 8);
    assert_true (t.device.name == "cpu" && t.rename ({ "y", "x" }).dimension_names[1] == "x");
    assert_true (t.value_data_type is Float64DataType);
    assert_true (t.value_data_type.name == "f64");
    assert_true (@"$(t.sum ().astype (DataType.from_name ("i8")))" == "21");
}

void check_slice () throws GLib.Error {
    var t = matrix ();
    assert_values (t[1:3], { 3, 4, 5, 6 });
    assert_values (t[0:-2], { 1, 2 });
}

void check_index () throws GLib.Error {
    var t = matrix ();
    assert_values (t[1], { 3, 4 });
    assert_true (t[0, 0].to_double () == 1 && t[-1, 1].to_int64 () == 6);
    var block = Tensor.arange (DataType.from_name ("i32"), 0, 120, 1).reshape ({ 2, 3, 4, 5 });
    assert_values (block[1, 0, 2], { 70, 71, 72, 73, 74 });
    assert_true (block[1, 2, 3, 0].to_int64 () == 115);

    t[0] = t[2];
    t[1][0] = Tensor.literal_double (9);
    var element = t[2, 1];
    t[2][1] = Tensor.literal_double (0);
    assert_values (t, { 5, 6, 9, 4, 5, 0 });
    assert_true (element.to_double () == 6);
}

void check_catch () throws GLib.Error {
    try {
        matrix ().reshape ({ 4 });
        assert_not_reached ();
    } catch (GTensor.Error.SHAPE error) {
        assert_true ("[4]" in error.message);
    }
    fails (new GTensor.Error.INDEX ("7"), () => matrix ()[0, 7].to_double ());
    fails (new GTensor.Error.INDEX ("3"), () => { matrix ()[3] = matrix ()[0]; });
}

void check_foreach () throws GLib.Error {
    var n_rows = 0;
    foreach (var row in matrix ()) {
        assert_values (row, { 2 * n_rows + 1, 2 * n_rows + 2 });
        n_rows++;
    }
    assert_true (n_rows == 3);
}

void check_bad_input () {
    fails (new GTensor.Error.SHAPE ("7"), () => tensor ({ 7 }));
    fails (new GTensor.Error.OVERFLOW ("1099511627776"), () => tensor ({ 1LL << 40, 1LL << 40 }));
    fails (new GTensor.Error.SHAPE ("-2"), () => tensor ({ -2 }));
    fails (new GTensor.Error.SHAPE ("2"), () => tensor ({ 6 }, { 1, 1 }));
    fails (new GTensor.Error.NAME ("2"), () => tensor ({ 6 }, null, { "a", "b" }));
    fails (new GTensor.Error.AXIS ("3"), () => tensor ({ 6 }).sum_axes ({ 3 }, false));
    fails (new GTensor.Error.INDEX ("9"), () => tensor ({ 6 }).get_element ({ 9 }));
    fails (new GTensor.Error.SHAPE ("[4]"), () => tensor ({ 6 }).add (tensor ({ 4 })));
    fails (new GTensor.Error.TYPE ("f24"), () => DataType.from_name ("f24"));
    fails (new GTensor.Error.READ_ONLY ("read-only"), () => tensor ({ 6 }).assign (tensor ({ 1 })));
    fails (new GTensor.Error.RELEASED ("released"), () => {
        var t = matrix ();
        t.release ();
        t.to_doubles ();
    });
    fails (new GTensor.Error.NO_MEMORY ("1125899906842624"),
           () => Tensor.zeros (DataType.from_name ("i8"), { 1LL << 50 }));
}

void check_expressions () throws GLib.Error {
    var x = Tensor.from_doubles ({ 3, 4 }, { 2 });
    var half = Expression.literal (Scalar.from_double (0.5));
    var built = Expression.call ("multiply", { Expression.input ("x"), half }).reduce ("sum", false);
    assert (built.equal (Expression.parse ("sum(x * 0.5)")));
    assert (built.evaluate ({ "x" }, { x }).to_double () == 3.5);

    AsyncResult[] results = { null, null };
    Tensor.evaluate_async.begin ("max(x)", { "x" }, { x }, null, (_, done) => results[0] = done);
    Tensor.evaluate_all_async.begin ("x, -x", { "x" }, { x }, null, (_, done) => results[1] = done);
    while (results[0] == null || results[1] == null) {
        MainContext.default ().iteration (true);
    }
    assert (Tensor.evaluate_async.end (results[0]).to_double () == 4);
    assert (Tensor.evaluate_all_async.end (results[1])[1][0].to_double () == -3);
}

void check_gradients () throws GLib.Error {
    var x = Tensor.from_doubles ({ 2 }, {});
    x.set_requires_grad (true);
    var cube = x.pow (Tensor.literal_int64 (3));
    assert (cube.depends_only_on ({ x }) && !cube.depends_only_on ({}));
    cube.gradients ({ x }, null, false, true)[0].sum ().backward ();
    assert (x.get_grad ().to_double () == 12);

    var broken = x.exp ().with_gradient_rule ({ x }, {}, (context) => context.fail ("lost"));
    fails (new GTensor.Error.GRADIENT ("lost"), () => broken.backward ());
    fails (new GTensor.Error.AXIS ("3"), () => no_grad (() => x.sum_axes ({ 3 }, false)));
    assert (is_grad_enabled () && x.get_grad ().to_double () == 12);
}

void check_tracing () throws GLib.Error {
    var square = Expression.call ("square", { Expression.argument (0) });
    var trace = Expression.from_trace ({ square }, null);
    var x = Tensor.literal_double (3).to_variable ();
    var found = trace.replay ({ x })[0].value_and_gradients ({ x });
    assert (found.length == 2 && found[0].to_double () == 9 && found[1].to_double () == 6);
}

void check_defaults () throws GLib.Error {
    var image = Tensor.arange (DataType.from_name ("f32"), 0, 9).reshape ({ 1, 3, 3 });
    var weight = Tensor.ones (image.value_data_type, { 1, 1, 2, 2 });
    assert (image.conv2d (weight).max_pool2d ({ 2 }).to_double () == 24);
    assert (image.flip ().sort ().top_k (1).sum_axes ({ 1 }).to_double () == 15);
}

void check_constants () throws GLib.Error {
    DataType[] types = { BOOL, I8, I16, I32, I64, UI8, UI16, UI32, UI64, F16, BF16, F32, F64, C64, C128 };
    var names = "bool i8 i16 i32 i64 ui8 ui16 ui32 ui64 f16 bf16 f32 f64 c64 c128".split (" ");
    for (var i = 0; i < names.length; i++) {
        assert_true (types[i] == DataType.from_name (names[i]));
    }
    var type = F32;
    assert_true (Tensor.zeros (type, { 2 }).value_data_type == F32 && F32.name == "f32");
}

int n_frames = 0;

[Compact]
class Frame {
    public double[] samples = { 1, 2, 3, 4 };

    public Frame () {
        n_frames++;
    }

    ~Frame () {
        n_frames--;
    }
}

Tensor wrap_frame (int64[] shape) throws GLib.Error {
    var frame = new Frame ();
    void* samples = frame.samples;
    return Tensor.take_unchecked (F64, samples, 4 * sizeof (double), true, shape, null,
                                  (owned) frame);
}

void check_wrap () throws GLib.Error {
    Tensor? whole = wrap_frame ({ 2, 2 });
    Tensor? row = whole[1];
    whole = null;
    row[0] = Tensor.literal_double (9);
    assert_values (row, { 9, 4 });
    assert_true (n_frames == 1);
    row = null;
    assert_true (n_frames == 0);
    fails (new GTensor.Error.SHAPE ("[5]"), () => wrap_frame ({ 5 }));
    assert_true (n_frames == 0);

    var bytes = new Bytes ({ 5, 6 });
    var shared = Tensor.wrap (UI8, bytes.get_data (), bytes.length, false, { 2 }, null, bytes);
    bytes = null;
    assert_values (shared, { 5, 6 });
    assert_false (shared.is_mutable ());

    uint8[] pixels = { 7, 8 };
    void* start = pixels;
    var text = "ab".dup ();
    fails (new GTensor.Error.INVALID_ARGUMENT ("(owned)"),
           () => Tensor.wrap (UI8, text, 2, false, { 2 }, null, text));
    var taken = Tensor.take_unchecked (UI8, start, 2, true, { 2 }, null, (owned) pixels);
    assert_values (taken, { 7, 8 });
    assert_true (@"$(UI8)" == "ui8");
}

int main (string[] args) {
    Test.init (ref args);
    Test.add_func ("/vala/arrays", () => succeeds (check_arrays));
    Test.add_func ("/vala/properties", () => succeeds (check_properties));
    Test.add_func ("/vala/slice", () => succeeds (check_slice));
    Test.add_func ("/vala/index", () => succeeds (check_index));
    Test.add_func ("/vala/catch", () => succeeds (check_catch));
    Test.add_func ("/vala/foreach", () => succeeds (check_foreach));
    Test.add_func ("/vala/expressions", () => succeeds (check_expressions));
    Test.add_func ("/vala/gradients", () => succeeds (check_gradients));
    Test.add_func ("/vala/tracing", () => succeeds (check_tracing));
    Test.add_func ("/vala/defaults", () => succeeds (check_defaults));
    Test.add_func ("/vala/constants", () => succeeds (check_constants));
    Test.add_func ("/vala/wrap", () => succeeds (check_wrap));
    Test.add_func ("/vala/bad-input", check_bad_input);
    return Test.run ();
}
