// What each function takes and gives, by class. The build writes the real signatures.js from the
// GIR, and installs that in place of this one. This stand-in lets the tests and examples import the
// module from the source tree: it reads the file of the build that `meson devenv` names, or else
// the installed one.

import GLib from 'gi://GLib';

const path = [
    GLib.getenv('GTENSOR_JS_SIGNATURES'),
    ...GLib.get_system_data_dirs().map(folder => `${folder}/tensor-glib-1.0/js/signatures.js`),
].find(each => each !== null && GLib.file_test(each, GLib.FileTest.EXISTS));

if (path === undefined)
    throw new Error('this is tensor-glib\'s source: use `meson devenv`, or the installed module');
const text = new TextDecoder().decode(GLib.file_get_contents(path)[1]);

export default JSON.parse(text.slice(text.indexOf('{'), text.lastIndexOf('}') + 1));
