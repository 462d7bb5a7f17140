// What Vala adds to the introspected classes. vapigen copies these bodies into the VAPI, and valac
// compiles them into each program that uses them. write-vapi-comments.py copies the doc comments.
//
// vapigen can't write the temporaries that it makes for a loop, for && and ||, or for a throwing
// call inside an expression, so the bodies have none of those.

namespace GTensor {
    // Vala has no `const` of a class's type. These are C's macros, so an assignment doesn't compile.

    /** The type of booleans. */
    [CCode (cname = "GTENSOR_BOOL")]
    public unowned DataType BOOL;
    /** The type of signed 8-bit integers. */
    [CCode (cname = "GTENSOR_I8")]
    public unowned DataType I8;
    /** The type of signed 16-bit integers. */
    [CCode (cname = "GTENSOR_I16")]
    public unowned DataType I16;
    /** The type of signed 32-bit integers. */
    [CCode (cname = "GTENSOR_I32")]
    public unowned DataType I32;
    /** The type of signed 64-bit integers. */
    [CCode (cname = "GTENSOR_I64")]
    public unowned DataType I64;
    /** The type of unsigned 8-bit integers. */
    [CCode (cname = "GTENSOR_UI8")]
    public unowned DataType UI8;
    /** The type of unsigned 16-bit integers. */
    [CCode (cname = "GTENSOR_UI16")]
    public unowned DataType UI16;
    /** The type of unsigned 32-bit integers. */
    [CCode (cname = "GTENSOR_UI32")]
    public unowned DataType UI32;
    /** The type of unsigned 64-bit integers. */
    [CCode (cname = "GTENSOR_UI64")]
    public unowned DataType UI64;
    /** The type of IEEE half-precision floats. */
    [CCode (cname = "GTENSOR_F16")]
    public unowned DataType F16;
    /** The type of bfloat16 floats. */
    [CCode (cname = "GTENSOR_BF16")]
    public unowned DataType BF16;
    /** The type of single-precision floats. */
    [CCode (cname = "GTENSOR_F32")]
    public unowned DataType F32;
    /** The type of double-precision floats. */
    [CCode (cname = "GTENSOR_F64")]
    public unowned DataType F64;
    /** The type of complex numbers with single-precision parts. */
    [CCode (cname = "GTENSOR_C64")]
    public unowned DataType C64;
    /** The type of complex numbers with double-precision parts. */
    [CCode (cname = "GTENSOR_C128")]
    public unowned DataType C128;

    /** A body for `no_grad`. */
    [CCode (has_typedef = false)]
    public delegate void UnrecordedFunc () throws GLib.Error;

    /** Runs `body` with the recording of gradients switched off on this thread. */
    [CCode (cname = "gtensor_vala_no_grad")]
    public void no_grad (UnrecordedFunc body) throws GLib.Error {
        var was_enabled = set_grad_enabled (false);
        try {
            body ();
        } finally {
            set_grad_enabled (was_enabled);
        }
    }

    public class DataType : GLib.Object {
        /** Gives the short name, such as "f32". */
        [CCode (cname = "gtensor_data_type_get_name")]
        public unowned string to_string ();
    }

    public class Tensor : GLib.Object {
        /** The length of each axis. */
        public int64[] shape { get { return get_shape (); } }
        /** The step along each axis, in bytes. */
        public int64[] strides { get { return get_strides (); } }

        /**
         * Makes a tensor over memory that something else allocated, without copying it.
         *
         * The tensor keeps a reference to `owner`, which is an object or a `Bytes`. That is dropped
         * with the last tensor, view or buffer over the memory, on whichever thread drops it, or at
         * once if the call fails. A tensor whose elements may overlap is immutable even if `writable`.
         *
         * @param data_type the element type
         * @param data the first byte of the memory
         * @param size the bytes of memory there
         * @param writable whether the tensor may write to it
         * @param shape the length of each axis; none for 0-d
         * @param strides the step along each axis in bytes; none for row-major
         * @param owner what keeps the memory valid
         * @return the tensor
         */
        [CCode (cname = "gtensor_vala_wrap")]
        public static Tensor wrap<T> (DataType data_type, void* data, size_t size, bool writable,
                                      int64[]? shape, int64[]? strides,
                                      owned T owner) throws GLib.Error {
            // valac would pass a copy of a string, and free the original. It refuses an array itself.
            if (typeof (T) == typeof (string)) {
                throw new Error.INVALID_ARGUMENT ("wrap: give a string to take_unchecked, as (owned)");
            }
            var tensor = take_unchecked<T> (data_type, data, size, writable, shape, strides,
                                            (owned) owner);
            return tensor;
        }

        /**
         * Like `wrap`, for an owner that has no references: an array, a string or a compact class.
         *
         * Write `(owned)` before it. Vala otherwise passes a copy, which doesn't keep `data` valid.
         */
        [CCode (cname = "gtensor_wrap", simple_generics = true)]
        public static Tensor take_unchecked<T> (DataType data_type, void* data, size_t size,
                                                bool writable,
                                                [CCode (array_length_type = "gsize")] int64[]? shape,
                                                [CCode (array_length_type = "gsize")] int64[]? strides,
                                                owned T owner) throws GLib.Error;

        // Vala has no overloading, so defaults let tensor[i], tensor[i, j] and so on share a method.
        /**
         * Gives `tensor[i]` to `tensor[i, j, k, l]`: a view, or a copy of one element. Negative
         * indices count from the end.
         */
        [CCode (cname = "gtensor_vala_get")]
        public new Tensor get (int64 i, int64 j = int64.MIN, int64 k = int64.MIN,
                               int64 l = int64.MIN) throws GLib.Error {
            var subscript = new Subscript ();
            subscript.add_index (i);
            if (j != int64.MIN) {
                subscript.add_index (j);
            }
            if (k != int64.MIN) {
                subscript.add_index (k);
            }
            if (l != int64.MIN) {
                subscript.add_index (l);
            }
            var part = read_at (subscript);
            return part;
        }

        /** Does `tensor[i] = values`, which writes one slice of the first axis. */
        [CCode (cname = "gtensor_vala_set")]
        public new void set (int64 i, Tensor values) throws GLib.Error {
            var view = index_axis (0, i);
            view.assign (values);
        }

        /** Gives the only element, as a double. */
        [CCode (cname = "gtensor_vala_to_double")]
        public double to_double () throws GLib.Error {
            var scalar = to_scalar ();
            return scalar.get_double ();
        }

        /** Gives the only element, as an integer. */
        [CCode (cname = "gtensor_vala_to_int64")]
        public int64 to_int64 () throws GLib.Error {
            var scalar = to_scalar ();
            return scalar.get_int64 ();
        }
    }
}
