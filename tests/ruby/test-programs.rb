# frozen_string_literal: true

require "test/unit"
require "tensor-glib"

# Kernel programs, against Ruby's own arithmetic.
class TestPrograms < Test::Unit::TestCase
  TEXT = <<~PROGRAM
    program version 1
    workgroup_size 2
    read x: i64[]
    read_write y: i64[]
    uniform größe: i64

    for i in range(global_id(0), len(x), 4):
        if x[i] > 0:
            y[i] = x[i] * größe
  PROGRAM

  test "run" do
    program = GTensor::Program.parse(TEXT)
    y = GTensor::Tensor[0, 0, 0, 0, 0]
    program.run(2, x: [1, -2, 3, 4, 5], y:, größe: 2**40)
    assert_equal [1, 0, 3, 4, 5].map { _1 * (2**40) }, y.to_a
    program.run([1, 1], {"x" => y, "y" => y, "größe" => 0})
    assert_equal [0, 0, 3 * (2**40), 4 * (2**40), 0], y.to_a
    assert_raise(TypeError) { program.run(1, x: y, y: [0], größe: 1) }
    assert_raise_message(/nothing is given for the buffer 'x'/) { program.run(1, y:, größe: 1) }
  end

  test "reading a program" do
    program = GTensor::Program.parse(TEXT)
    assert_equal TEXT, program.to_s
    assert_equal [%w[x y größe], [2, 1, 1]], [program.buffer_names, program.workgroup_size]
    assert_match(/__global__/, program.to_source(:cuda))
    assert_equal [], GTensor::Program.validate(TEXT)
    assert_match(/\Aline 9, column 9: .*read-only/,
                 GTensor::Program.validate(TEXT.sub("y[i]", "x[i]")).first)
  end

  test "building a program" do
    values = GTensor::ProgramBuilder
    builder = values.new
    builder.workgroup_size = [2]
    {x: :read, y: :read_write, größe: :uniform}.each { builder.add_buffer(_1, _2, :i64, 0) }
    builder.repeat(:i, values.id(:global_id, 0), values.buffer_length(:x), 4) do |i|
      x = values.element(:x, i)
      builder.branch(x.gt(0)) { builder.add_store(:y, i, x * GTensor::Expression.input(:größe)) }
    end
    assert_equal GTensor::Program.parse(TEXT), builder.build
  end
end
