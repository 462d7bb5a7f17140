// What the module adds to the introspected namespace. The build joins this to declarations made
// from the GIR, as tensor-glib.d.ts.

// Just enough of GIO's types to tell them apart.
declare namespace Gio {
    interface AsyncResult { get_source_object(): unknown }
    interface Cancellable { cancel(): void }
    interface File { get_uri(): string }
    interface InputStream { read_bytes(...values: any[]): unknown }
    interface OutputStream { write_bytes(...values: any[]): unknown }
    type AsyncReadyCallback = (source: unknown, result: AsyncResult) => void;
}

declare namespace GTensor {
    interface Complex { real: number; imag: number }
    /** One element. Those of i64 and ui64 come out as BigInts. */
    type Value = boolean | number | bigint | Complex;
    type TypedArray = Int8Array | Int16Array | Int32Array | BigInt64Array | Uint8Array |
        Uint8ClampedArray | Uint16Array | Uint32Array | BigUint64Array | Float32Array |
        Float64Array;
    type Nested = Value | TypedArray | readonly Nested[];
    /** Elements as JSON holds them. */
    type Stored = boolean | number | string | {real: number | string; imag: number | string} |
        readonly Stored[];
    /** A tensor, or plain values. A number among those is a float, and a BigInt an integer. */
    type Operand = Tensor | Nested;
    type Integer = number | bigint;
    /** A place, or a name. */
    type Axis = Integer | string;
    interface Slice { start?: Integer; stop?: Integer; step?: Integer }
    type Index = Integer | Slice | Tensor | TypedArray | readonly Nested[] | 'new_axis' | 'ellipsis';
    /** A GLib.Bytes. */
    interface Bytes { get_size(): number; toArray(): Uint8Array }

    interface Tensor {
        readonly shape: number[];
        /** The number of axes. */
        readonly ndim: number;
        /** The short name of the elements' type, such as 'f32'. */
        readonly dtype: string;
        /** Whether gradients flow back through the tensor. Setting it makes a leaf. */
        requiresGrad: boolean;
        /** What backward passes have added up for a leaf. Set it to null to start again. */
        grad: Tensor | null;
        /** Indexes as NumPy does. */
        at(...entries: Index[]): Tensor;
        /** Gives the only element. */
        item(): Value;
        /** Copies the elements to nested arrays. A 0-d tensor gives its value. */
        toArray(): Nested;
        /**
         * Copies the elements in row-major order. Half types widen to a Float32Array, bool gives a
         * Uint8Array, and complex types give real and imaginary parts in turn.
         */
        toTypedArray(): TypedArray;
        /** As toArray(), with strings for NaN, the infinities and integers past 2^53. */
        toJSON(): Stored;
        /** These format the only element, as a Number's do. */
        toFixed(digits?: number): string;
        toPrecision(digits?: number): string;
        toExponential(digits?: number): string;
        toLocaleString(...values: Parameters<number['toLocaleString']>): string;
        /** With a radix, it formats the only element. */
        toString(radix?: number): string;
        /** Gives views along the first axis, or copies of the elements of a vector. */
        [Symbol.iterator](): IterableIterator<Tensor>;
    }

    namespace Tensor {
        /**
         * Makes a mutable tensor. Without a type, a typed array keeps its own, and otherwise
         * booleans give bool, BigInts i64 or else ui64, numbers f64 and complex values c128.
         * Numbers are truncated for an integer type.
         *
         * Throws RangeError for ragged arrays or an integer that the type can't hold, and
         * TypeError for what isn't a value of a suitable kind.
         */
        function fromArray(data: Nested, dataType?: DataType | string | null): Tensor;
        /** With a type, it also reads the strings that toJSON() writes. */
        function fromArray(data: Nested | Stored,
            dataType: DataType | string | {dtype: DataType | string}): Tensor;
        /** Copies a typed array to a mutable tensor of its type, by default a vector. */
        function fromTypedArray(array: TypedArray, shape?: readonly Integer[]): Tensor;
    }

    type Term = Expression | Operand;

    interface Expression { toString(): string; toJSON(): string }

    type Inputs = Map<string, Operand> | Record<string, Operand>;
    type Evaluated<Traced> = Traced extends Term[] ? {[Key in keyof Traced]: Tensor}
        : Traced extends Term ? Tensor : {[Key in keyof Traced]: Tensor};
    type Passed<Parameters> = {
        [Key in keyof Parameters]: Parameters[Key] extends Expression ? Operand : Parameters[Key]
    };

    type Evaluation = [formula: string | Expression, inputs?: Inputs,
        cancellable?: Gio.Cancellable | null];

    /** Computes a formula in one pass. Several outputs make an array: use evaluate<Tensor[]>. */
    function evaluate(...values: Evaluation): Tensor;
    function evaluate<Outputs extends Tensor[]>(...values: Evaluation): Outputs;
    function evaluateAsync(...values: Evaluation): Promise<Tensor>;
    function evaluateAsync<Outputs extends Tensor[]>(...values: Evaluation): Promise<Outputs>;
    /**
     * Makes a function of elementwise operations, casts and reductions run in one pass. It is
     * called with expressions for its tensors, arrays and numbers, and may return an expression,
     * or an array or an object of them. It is called again whenever it may give another.
     */
    function fuse<Parameters extends any[], Result>(body: (...values: Parameters) => Result):
        (...values: Passed<Parameters>) => Evaluated<Result>;

    type Launch = [nGroups: Integer | ArrayLike<Integer>, buffers?: Inputs,
        cancellable?: Gio.Cancellable | null];

    interface Program {
        /** Launches this many workgroups. A read_write buffer needs a tensor. */
        run(...values: Launch): void;
        runAsync(...values: Launch): Promise<void>;
        toString(): string;
        toJSON(): string;
    }

    /** Gives true to stop the call that is running. */
    type InterruptFunc = () => boolean | void;
    type GradientFunc = (context: GradientContext) => void;
    /** What has the shape of an argument, with a tensor for each tensor and number in it. */
    type Gradient<Argument> = Argument extends Tensor | number | TypedArray ? Tensor
        : Argument extends Map<infer Key, infer Item> ? Map<Key, Gradient<Item>>
        : {[Key in keyof Argument]: Gradient<Argument[Key]>};
    type Chosen<Values extends any[], Places> = Places extends number ? Gradient<Values[Places]>
        : {[Key in keyof Places]: Gradient<Values[Places[Key] & number]>};
    type Given<Values> = {[Key in keyof Values]: Values[Key] extends Tensor
        ? Tensor | number : Values[Key]};

    /** Runs a function, which must not be async, with no gradients recorded. */
    function noGrad<Result>(body: () => Result): Result;
    /**
     * Makes the function that gives the gradient of one with a single value. argnums chooses the
     * argument, or with an array several. One may be a tensor, a number, or arrays, maps and
     * objects of them.
     */
    function grad<Values extends any[]>(body: (...values: Values) => Operand):
        (...values: Given<Values>) => Gradient<Values[0]>;
    function grad<Values extends any[], Places extends number | number[]>(
        body: (...values: Values) => Operand, argnums: Places):
        (...values: Given<Values>) => Chosen<Values, Places>;
    function valueAndGrad<Values extends any[]>(body: (...values: Values) => Operand):
        (...values: Given<Values>) => [Tensor, Gradient<Values[0]>];
    function valueAndGrad<Values extends any[], Places extends number | number[]>(
        body: (...values: Values) => Operand, argnums: Places):
        (...values: Given<Values>) => [Tensor, Chosen<Values, Places>];
    /**
     * Makes a function that gets detached tensors, and has its own rule. That gives the gradient
     * of the first argument, or an array with one for each, in which null stands for one that isn't
     * needed.
     */
    function customGradient<Values extends any[]>(body: (...values: Values) => Operand,
        rule: (gradient: Tensor, result: Tensor, ...values: Values) => Tensor | (Tensor | null)[]):
        (...values: Values) => Tensor;

    interface Optimizer {
        /** The settings are named as in the constructor. Others are those of group 0. */
        add_group(parameters: ArrayLike<Tensor>, settings: Record<string, number | boolean>): boolean;
        /** Throws: save its state to a file. */
        toJSON(): never;
    }

    interface Generator {
        /** Throws: store its seed and its counter. */
        toJSON(): never;
    }

    interface DataType { toString(): string; toJSON(): string }
    interface Device { toString(): string; toJSON(): string }

    interface Scalar {
        /** Gives the exact value. */
        toValue(): Value;
        toString(): string;
    }

    interface Bundle {
        [Symbol.iterator](): IterableIterator<[string, Tensor]>;
        /** Throws, since the types and names would be lost: save it to a file. */
        toJSON(): never;
    }

    interface FileOptions {
        connect(signal: 'progress',
            handler: (options: FileOptions, done: number, total: number) => void): number;
        disconnect(handler: number): void;
    }

    type Source = string | Gio.File | Gio.InputStream | Bytes | Uint8Array;
    type Target = string | Gio.File | Gio.OutputStream;
    type Content = Operand | Bundle | Map<string, Operand> | Record<string, Operand>;
    /** Any setter of FileOptions is a key, in camel case. */
    interface FileSettings {
        format?: Format | Lowercase<keyof typeof Format>;
        compressed?: boolean;
        durable?: boolean;
        paletteIndices?: boolean;
        metadata?: Map<string, string> | Record<string, string>;
        cellType?: DataType | string;
        delimiter?: string;
        decimalMark?: '.' | ',';
        headerRow?: HeaderRow | Lowercase<keyof typeof HeaderRow>;
        skipLines?: number;
        maxRows?: number;
        unitRows?: number;
        columns?: number | string | number[] | string[];
        missingValues?: string | number | bigint | (string | number | bigint)[];
        padRows?: boolean;
        keepEmptyRows?: boolean;
        comment?: string;
        encoding?: string;
        columnNames?: string | string[];
        columnUnits?: string | string[];
        titles?: string | string[];
        progress?: (done: number, total: number) => void;
        cancellable?: Gio.Cancellable | null;
        [option: string]: unknown;
    }

    /** Reads a tensor, or from a format with names a map of them. The content tells the format. */
    function load(file: Source, options?: FileSettings): Tensor | Map<string, Tensor>;
    function loadAsync(file: Source, options?: FileSettings): Promise<Tensor | Map<string, Tensor>>;
    /** Writes in the format that the options or the file's name choose. */
    function save(file: Target, tensors: Content, options?: FileSettings): void;
    function saveAsync(file: Target, tensors: Content, options?: FileSettings): Promise<void>;
    /** Lists a file without reading its tensors. */
    function open(file: Source, options?: FileSettings): Reader;

    /**
     * Runs a function, which must not be async, and then releases the tensors that it made, even if
     * it throws. Those that it returns, alone or within arrays, objects, maps and sets, survive, as
     * do those given to scope.keep().
     */
    function tidy<Result>(body: (scope: Scope) => Result): Result;
}

export import DataType = GTensor.DataType;
export import Device = GTensor.Device;
export import Expression = GTensor.Expression;
export import Generator = GTensor.Generator;
export import Optimizer = GTensor.Optimizer;
export import Program = GTensor.Program;
export import ProgramBuilder = GTensor.ProgramBuilder;
export import Scalar = GTensor.Scalar;
export import Scope = GTensor.Scope;
export import Subscript = GTensor.Subscript;
export import Tensor = GTensor.Tensor;
export import customGradient = GTensor.customGradient;
export import evaluate = GTensor.evaluate;
export import evaluateAsync = GTensor.evaluateAsync;
export import fuse = GTensor.fuse;
export import grad = GTensor.grad;
export import load = GTensor.load;
export import loadAsync = GTensor.loadAsync;
export import noGrad = GTensor.noGrad;
export import open = GTensor.open;
export import save = GTensor.save;
export import saveAsync = GTensor.saveAsync;
export import tidy = GTensor.tidy;
export import valueAndGrad = GTensor.valueAndGrad;
export default GTensor;
