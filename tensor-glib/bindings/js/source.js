// What a function's source tells fuse(). JavaScript has no other way to look into a closure.
// Anything that these patterns don't recognise counts against reusing a trace.

const NAME = '[\\p{L}_$][\\p{L}\\p{N}_$]*';
const COMMENTS_AND_STRINGS = /\/\/.*|\/\*[^]*?\*\/|'(?:\\.|[^'\\])*'|"(?:\\.|[^"\\])*"/g;
const PARAMETERS = new RegExp(`^(?:function[^(]*)?\\(([^()=.{[]*)\\)|^(${NAME})\\s*=>`, 'u');
const DECLARED = new RegExp(`\\b(?:const|let|var)\\s+(${NAME})`, 'gu');
// A name that is neither a property, nor a key of an object, nor part of a number.
const VARIABLE = new RegExp(
    `(?<![\\p{L}\\p{N}_$]|[^.]\\.)(?!(?<=[{,]\\s*)${NAME}\\s*:)${NAME}`, 'gu');
// A statement that only adds to a counter or a log can't bear on the result.
const STATEMENT = '(?<=(?:[{;]|=>\\s*\\(?)\\s*)';
const COUNTING = '(?:\\+\\+[\\w.]+|[\\w.]+\\+\\+|[\\w.]+ \\+= \\d+)\\s*(?:[;,]|&&)';
const TALLY = new RegExp(`${STATEMENT}(?:${COUNTING}|[\\w.]+\\.push(?=\\())`, 'g');
const UNCHANGING = ['Expression', 'GTensor', 'Infinity', 'Math', 'NaN', 'Tensor', 'const', 'else',
    'evaluate', 'false', 'for', 'function', 'if', 'let', 'null', 'of', 'return', 'true',
    'undefined', 'var'];

// Whether the parameter is only ever passed on or has its methods called, which an expression can
// stand in for. An operator or a test needs the number itself.
function isOnlyOperand(name, body) {
    const escaped = name.replaceAll('$', '\\$');
    const opening = '(?<=(?<!\\b(?:if|switch|while|Math\\.\\w+)\\s*)\\(\\s*|,\\s*)';
    const uses = new RegExp(`${opening}${escaped}(?=\\s*[,)])|${escaped}(?=\\s*\\.)`, 'gu');
    const rest = body.replace(uses, '0');

    return !(rest.match(VARIABLE) || []).includes(name);
}

// `isClosed` says that the function reads no variable but its own. `needsValue` has an entry for
// each parameter, which says that a number must be passed as itself.
export function readSource(body) {
    const source = Function.prototype.toString.call(body).replace(COMMENTS_AND_STRINGS, '0');
    const head = source.match(PARAMETERS);

    if (head === null)
        return {isClosed: false, needsValue: []};
    const parameters = (head[2] || head[1]).split(',').map(name => name.trim()).filter(Boolean);
    const rest = source.replace(TALLY, '').slice(head[0].length);
    const known = [...parameters, ...Array.from(rest.matchAll(DECLARED), match => match[1]),
        ...UNCHANGING];
    return {
        isClosed: (rest.match(VARIABLE) || []).every(name => known.includes(name)) &&
            !rest.includes('.random'),
        needsValue: parameters.map(name => !isOnlyOperand(name, rest)),
    };
}
