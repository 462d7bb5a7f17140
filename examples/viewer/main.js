// Shows an image or a tensor file through an expression that you type. See doc/examples.md.
// Usage: gjs -m main.js [FILE [EXPRESSION]]

import Gio from 'gi://Gio';
import Gtk from 'gi://Gtk?version=4.0';

import {ViewerWindow} from './window.js';

const [path, formula = 'x'] = ARGV;
const application = new Gtk.Application({flags: Gio.ApplicationFlags.NON_UNIQUE});

application.connect('activate', () => {
    const window = new ViewerWindow(application);
    window.entry.text = formula;
    if (path !== undefined)
        window.open(Gio.File.new_for_commandline_arg(path));
    window.present();
});
application.run([]);
