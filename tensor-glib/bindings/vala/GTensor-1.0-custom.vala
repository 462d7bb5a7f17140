// What Vala adds to the introspected classes. vapigen copies these bodies into the VAPI, and valac
// compiles them into each program that uses them.
//
// vapigen can't write the temporaries that it makes for a loop, for && and ||, or for a throwing
// call inside an expression, so the bodies have none of those.

namespace GTensor {
    [CCode (has_typedef = false)]
    public delegate void UnrecordedFunc () throws GLib.Error;

    [CCode (cname = "gtensor_vala_no_grad")]
    public void no_grad (UnrecordedFunc body) throws GLib.Error {
        var was_enabled = set_grad_enabled (false);
        try {
            body ();
        } finally {
            set_grad_enabled (was_enabled);
        }
    }

    public class Tensor : GLib.Object {
        public int64[] shape { get { return get_shape (); } }
        public int64[] strides { get { return get_strides (); } }

        // Vala has no overloading, so defaults let tensor[i], tensor[i, j] and so on share a method.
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

        [CCode (cname = "gtensor_vala_set")]
        public new void set (int64 i, Tensor values) throws GLib.Error {
            var view = index_axis (0, i);
            view.assign (values);
        }

        [CCode (cname = "gtensor_vala_to_double")]
        public double to_double () throws GLib.Error {
            var scalar = to_scalar ();
            return scalar.get_double ();
        }

        [CCode (cname = "gtensor_vala_to_int64")]
        public int64 to_int64 () throws GLib.Error {
            var scalar = to_scalar ();
            return scalar.get_int64 ();
        }
    }
}
