// Who owns the backward rules that are written in JavaScript.
//
// A rule may refer to its own result, as a layer's method does when the layer keeps its output. If
// C owned the rule, the collector could never see that cycle. So each tensor that depends on a rule
// owns it, through the tokens that gtensor_take_rule_token() describes. GJS keeps a callback in the
// object whose method was given it, the receiver:
//
//     layer -> output -> token -> receiver -> rule -> layer
//
// GJS keeps a wrapper that has properties for as long as C refers to its object. So a rule also
// lives on while a tensor that needs it is known only to C.

import GTensor from 'gi://GTensor?version=1.0';

import {guardRule} from './callbacks.js';
import {countObjects} from './memory.js';

const {Tensor, take_rule_token: takeToken} = GTensor;
const OWNED = Symbol('owned');

// Until the first rule, no result needs adopting.
let hasRules = false;

function takeAll(tensor) {
    const waiting = [tensor];

    while (waiting.length > 0) {
        const owner = waiting.pop();
        for (let taken = takeToken(owner); taken !== null; taken = takeToken(owner)) {
            if (!owner[OWNED])
                Object.defineProperty(owner, OWNED, {value: []});
            owner[OWNED].push(taken);
            if (!taken[OWNED])
                waiting.push(taken);
        }
        if (owner !== tensor)
            countObjects(1);
    }
}

// Makes the tensors that a call gave own the rules that they depend on.
export function adopt(result) {
    if (hasRules && result instanceof Tensor)
        takeAll(result);
    else if (hasRules && Array.isArray(result))
        result.forEach(adopt);
    return result;
}

// Calls `attach`, which is with_gradient_rule, so that its result is the rule's only owner.
function attachRule(attach, tensor, inputs, saved, rule) {
    if (tensor.is_released() || !Array.isArray(inputs) || !Array.isArray(saved))
        return attach.call(tensor, inputs, saved, rule);

    // The receiver outlives the backward pass, so it is a view that can let go of the elements.
    const receiver = tensor.detach();
    const asReceiver = each => each === tensor && !inputs.includes(tensor) ? receiver : each;

    hasRules = true;
    try {
        return attach.call(receiver, inputs, saved.map(asReceiver), rule);
    } finally {
        receiver.release();
    }
}

export function wrapRules() {
    const attach = Tensor.prototype.with_gradient_rule;

    Tensor.prototype.with_gradient_rule = function (inputs, saved, rule) {
        return attachRule(attach, this, inputs, saved, guardRule(rule));
    };
}
