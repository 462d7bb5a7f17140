// The widgets. Each keystroke starts a run, and the last good result stays while there's an error.

import GObject from 'gi://GObject';
import Gdk from 'gi://Gdk?version=4.0';
import Gtk from 'gi://Gtk?version=4.0';
import Pango from 'gi://Pango';
import System from 'system';

import {Workbench} from './workbench.js';

function toTexture({width, height, bytes}) {
    return Gdk.MemoryTexture.new(width, height, Gdk.MemoryFormat.R8G8B8, bytes, 3 * width);
}

export const ViewerWindow = GObject.registerClass(class extends Gtk.ApplicationWindow {
    _init(application) {
        super._init({application, title: 'Tensor Viewer', default_width: 640, default_height: 520});
        this._workbench = new Workbench();
        this._nJobs = 0;

        const button = new Gtk.Button({label: '_Open…', use_underline: true});
        const header = new Gtk.HeaderBar();
        this.spinner = new Gtk.Spinner();
        header.pack_start(button);
        header.pack_end(this.spinner);
        this.set_titlebar(header);

        const box = new Gtk.Box({orientation: Gtk.Orientation.VERTICAL, spacing: 8,
            margin_top: 12, margin_bottom: 12, margin_start: 12, margin_end: 12});
        const add = widget => {
            box.append(widget);
            return widget;
        };
        const ellipsize = Pango.EllipsizeMode.END;
        this.inputs = add(new Gtk.Label({label: 'Open an image or a tensor file.', xalign: 0,
            ellipsize, css_classes: ['dim-label']}));
        this.entry = add(new Gtk.Entry({css_classes: ['monospace']}));
        this.picture = add(new Gtk.Picture({vexpand: true}));
        this.values = add(new Gtk.Label({vexpand: true, visible: false, ellipsize,
            css_classes: ['monospace']}));
        this.status = add(new Gtk.Label({xalign: 0, wrap: true, selectable: true}));
        this.set_child(box);
        this.set_focus(this.entry);

        button.connect('clicked', () => this._choose());
        this.entry.connect('changed', () => this._whileBusy(() => this._refresh()));
        this.connect('close-request', () => {
            this._workbench.close();
            return false;
        });
    }

    open(file) {
        return this._whileBusy(async () => {
            const inputs = await this._workbench.open(file);
            if (inputs === null)
                return;
            this.title = file.get_basename();
            this.inputs.label = inputs;
            this._show({summary: ''});
            await this._refresh();
        });
    }

    _choose() {
        // GTK doesn't keep a native dialog alive.
        this._chooser = new Gtk.FileChooserNative({transient_for: this, modal: true});
        this._chooser.connect('response', (chooser, response) => {
            if (response === Gtk.ResponseType.ACCEPT)
                this.open(chooser.get_file());
        });
        this._chooser.show();
    }

    async _refresh() {
        if (this._workbench.inputs.size === 0)
            return;
        const result = await this._workbench.apply(this.entry.text.trim() || 'x');
        if (result !== null)
            this._show(result);
    }

    _show({summary, pixels, text = ''}) {
        this.picture.paintable = pixels ? toTexture(pixels) : null;
        this.picture.visible = text === '';
        this.values.set({label: text, visible: text !== ''});
        this.status.set({label: summary, css_classes: []});
        // Only a collection frees the last texture, whose size the collector doesn't know.
        System.gc();
    }

    async _whileBusy(job) {
        this.spinner.spinning = ++this._nJobs > 0;
        try {
            await job();
        } catch (error) {
            this.status.set({label: error.message, css_classes: ['error']});
        } finally {
            this.spinner.spinning = --this._nJobs > 0;
        }
    }
});
