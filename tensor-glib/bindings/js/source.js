// What a function's source tells fuse(). JavaScript has no other way to look into a closure.
// A function with anything that these patterns don't recognise is traced at every call.

import GTensor from 'gi://GTensor?version=1.0';

const NAME = '[\\p{L}_$][\\p{L}\\p{N}_$]*';
const OPERATION = `(?:${GTensor.Operation.list_names().join('|')})`;
// The argument of round() is a number of digits, and no operand.
const CALL = `(?<!Math)\\.(?!round)${OPERATION}\\(`;
const COMMENTS_AND_STRINGS = /\/\/.*|\/\*[^]*?\*\/|'(?:\\.|[^'\\])*'|"(?:\\.|[^"\\])*"/g;
const PARAMETERS = new RegExp(
    `^(?:function)?\\s*(?:${NAME})?\\s*\\(([^()=.{[]*)\\)|^(${NAME})\\s*=>`, 'u');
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

// Whether the parameter is only ever an operand of an elementwise method, for which an expression
// can stand in. An operator, a test or any other function needs the number itself.
function isOnlyOperand(name, body) {
    const escaped = name.replaceAll('$', '\\$');
    const argument = `(?<=${CALL}(?:[^()[{]*,)?\\s*)${escaped}(?=\\s*[,)])`;
    const receiver = `${escaped}(?=\\s*\\.(?:astype|${OPERATION})\\()`;
    const rest = body.replace(new RegExp(`${argument}|${receiver}`, 'gu'), '0');

    return !(rest.match(VARIABLE) || []).includes(name);
}

// Leaves out the variables of inner blocks and loops, since such a variable may have the name of an
// outer one that the rest of the function reads.
function findOutermostVariables(body) {
    const innerBlock = /(?<!^[^{]*)\{[^{}]*\}|\bfor\s*\([^)]*\)/;
    let rest = body;

    while (innerBlock.test(rest))
        rest = rest.replace(innerBlock, '');
    return Array.from(rest.matchAll(DECLARED), match => match[1]);
}

// `isClosed` says that the function reads no variable but its own. `takesExpression` has an entry
// for each parameter, which says that an expression can stand in for a number there.
export function readSource(body) {
    const source = Function.prototype.toString.call(body).replace(COMMENTS_AND_STRINGS, '0');
    const head = source.match(PARAMETERS);

    if (head === null)
        return {isClosed: false, takesExpression: []};
    const parameters = (head[2] || head[1]).split(',').map(name => name.trim()).filter(Boolean);
    const rest = source.replace(TALLY, '').slice(head[0].length);
    const known = [...parameters, ...findOutermostVariables(rest), ...UNCHANGING];
    return {
        isClosed: (rest.match(VARIABLE) || []).every(name => known.includes(name)) &&
            !rest.includes('.random'),
        takesExpression: parameters.map(name => isOnlyOperand(name, rest)),
    };
}
