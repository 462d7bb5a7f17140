# frozen_string_literal: true

require "test/unit"
require "tensor-glib"
require "tmpdir"

Tensor = GTensor::Tensor

# However a callback leaves, the call stops and its caller sees that.
class TestCallbacks < Test::Unit::TestCase
  LARGE = Tensor[1, data_type: :ui8].broadcast_to([70 << 20])
  ENDLESS = Tensor[1.0].broadcast_to([2**54])

  def setup
    @folder = Dir.mktmpdir
    @path = File.join(@folder, "old.npy.gz")
    GTensor.save(@path, [1, 2])
  end

  def teardown = FileUtils.remove_entry(@folder)

  def assert_intact
    assert_equal [[1, 2], ["old.npy.gz"]], [GTensor.load(@path).to_a, Dir.children(@folder)]
  end

  def options(&) = GTensor::FileOptions.new.tap { _1.signal_connect("progress", &) }

  def save_async(cancellable, &)
    results = []
    file = Gio::File.new_for_path(@path)
    ENDLESS.save_file_async(file, options(&), cancellable) { results << _2 }
    GLib::MainContext.default.iteration(true) while results.empty?
    ENDLESS.save_file_finish(results.first)
  end

  test "progress raises" do
    [KeyError, Interrupt, SystemExit].product([ENDLESS, Tensor[3]]) do |type, tensor|
      assert_raise(type) { GTensor.save(@path, tensor, progress: proc { raise type }) }
      assert_intact
    end
    assert_raise(KeyError) { GTensor.load(@path, progress: proc { raise KeyError }) }
  end

  test "progress throws, breaks or returns" do
    assert_equal(1, catch { |tag| GTensor.save(@path, ENDLESS, progress: proc { throw tag, 1 }) })
    assert_equal(2, -> { GTensor.save(@path, ENDLESS, progress: proc { return 2 }) }.call)
    assert_intact
  end

  test "progress runs in its caller's fiber, and may use the library" do
    seen = []
    GTensor.load(@path, progress: proc { seen << [Fiber.current, GTensor.load(@path).to_a] })
    assert_equal [[Fiber.current, [1, 2]]], seen.uniq
  end

  test "the signal of the options" do
    calls = []
    shared = GTensor::FileOptions.new
    shared.signal_connect_after(:progress, :extra) { |*all| calls << all.values_at(0, 3) }
    failing = shared.signal_connect("progress") { raise KeyError }
    assert_raise(KeyError) { ENDLESS.save(@path, shared) }
    assert_equal [], calls
    shared.signal_handler_disconnect(failing)
    assert_equal [[1, 2], [[shared, :extra]]], [Tensor.load(@path, shared).to_a, calls.uniq]
  end

  test "a reader and a writer keep their handlers" do
    path = File.join(@folder, "large.safetensors")
    GTensor.save(path, {x: LARGE})
    reader = GTensor.open(path, progress: proc { raise KeyError })
    writer = GTensor::Writer.open(path, options { raise IndexError })
    writer.declare(:x, :ui8, LARGE.shape, [])
    GC.start
    assert_raise(KeyError) { reader[:x] }
    assert_raise(IndexError) { writer.write(:x, LARGE) }
    assert_equal LARGE, GTensor.load(path)["x"]
  end

  test "the progress of an asynchronous call" do
    cancellable = Gio::Cancellable.new
    assert_raise(KeyError) { save_async(cancellable) { raise KeyError } }
    assert_raise(LocalJumpError) { catch { |tag| save_async(cancellable) { throw tag } } }
    assert_false cancellable.cancelled?
    assert_raise(Gio::IOError::Cancelled) { save_async(cancellable) { cancellable.cancel } }
    assert_intact
  end

  test "a gradient rule throws or breaks" do
    x = Tensor[1.0].tap { _1.requires_grad = true }
    assert_equal(1, catch { |tag| (x.exp.with_gradient_rule([x]) { throw tag, 1 } + x).backward })
    assert_raise(LocalJumpError) { x.exp.with_gradient_rule([x]) { break }.backward }
    late = x.exp.with_gradient_rule([x]) { _1.set_input_gradient(0, x) && raise(Interrupt) }
    assert_raise(Interrupt) { late.backward }
    assert_equal [nil, true], [x.grad, GTensor.grad_enabled?]
  end

  test "a stream that is written in Ruby" do
    omit("this Ruby-GNOME has none") unless Gio.const_defined?(:RubyInputStream)

    File.open(@path, "rb") do |io|
      stream = Gio::BufferedInputStream.new(Gio::RubyInputStream.new(io))
      assert_equal [1, 2], GTensor.load(stream).to_a
    ensure
      # Ruby-GNOME would otherwise close it during a collection, where Ruby code can't run.
      stream&.close
    end
  end
end
