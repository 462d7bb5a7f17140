// Works the viewer's window. Its argument is a JSON list of steps, each a list of actions that are
// taken at once: {open: path} or {type: text}. It prints what shows when each step has settled.

import GLib from 'gi://GLib';
import Gio from 'gi://Gio';
import Gtk from 'gi://Gtk?version=4.0';

import {ViewerWindow} from '../../examples/viewer/window.js';

Gtk.init();
const window = new ViewerWindow(null);
window.present();

function residentBytes() {
    const [, status] = GLib.file_get_contents('/proc/self/status');
    return 1024 * Number(/VmRSS:\s*(\d+)/.exec(String.fromCharCode(...status))[1]);
}

JSON.parse(ARGV[0]).forEach((actions, step) => {
    const messages = [];
    const watch = window.status.connect('notify::label', () => messages.push(window.status.label));

    for (const action of actions) {
        if ('open' in action)
            window.open(Gio.File.new_for_path(action.open));
        else
            window.entry.text = action.type;
    }
    const waited = window.spinner.spinning && messages.length === 0;
    while (window.spinner.spinning)
        GLib.MainContext.default().iteration(true);
    window.status.disconnect(watch);

    if (window.picture.paintable !== null)
        window.picture.paintable.save_to_png(`shown-${step}.png`);
    print(JSON.stringify({
        waited,
        messages,
        inputs: window.inputs.label,
        values: window.values.label,
        status: window.status.label,
        failed: window.status.has_css_class('error'),
        memory: residentBytes(),
    }));
});
window.close();
