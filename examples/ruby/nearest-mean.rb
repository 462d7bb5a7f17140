# frozen_string_literal: true

# Classifies Fashion-MNIST by the nearest class mean.
# The data set is by Han Xiao, Kashif Rasul and Roland Vollgraf (Zalando Research, MIT licence).
# Usage: ruby nearest-mean.rb [FOLDER]

require "gio2"
require "tensor-glib"

FOLDER = ARGV.fetch(0, "/usr/share/datasets/fashion-mnist")
N_CLASSES = 10
N_PIXELS = 28 * 28
IMAGES_HEADER = 16
LABELS_HEADER = 8

# Reads a gzipped IDX file of bytes, as rows of the given width.
def read_idx(name, header, width)
  packed = Gio::File.open(path: File.join(FOLDER, name)).read
  gzip = Gio::ZlibDecompressor.new(:gzip)
  output = Gio::MemoryOutputStream.new
  output.splice(Gio::ConverterInputStream.new(packed, gzip), :close_target)
  data = output.steal_as_bytes
  whole = GTensor::Tensor.new(GTensor::DataType.from_name("ui8"), data, [data.size])
  whole.slice(header, data.size).reshape([-1, width])
end

train_images = read_idx("train-images-idx3-ubyte.gz", IMAGES_HEADER, N_PIXELS)
train_labels = read_idx("train-labels-idx1-ubyte.gz", LABELS_HEADER, 1)
test_images = read_idx("t10k-images-idx3-ubyte.gz", IMAGES_HEADER, N_PIXELS)
test_labels = read_idx("t10k-labels-idx1-ubyte.gz", LABELS_HEADER, 1)
n_images = test_labels.size
distances = GTensor::Tensor.empty(GTensor::DataType.from_name("f64"), [n_images, N_CLASSES])

N_CLASSES.times do |label|
  # The collector doesn't see a tensor's memory, so a scope releases the intermediates.
  scope = GTensor::Scope.new
  members = train_labels.eq(GTensor::Tensor.literal_int64(label))
  mean = train_images.multiply(members).sum_axes([0], false).divide(members.sum)
  distances.index_axis(1, label).assign(test_images.subtract(mean).square.sum_axes([1], false))
  scope.close
end

n_right = distances.argmin_axes([1], true).eq(test_labels).sum
puts "#{n_right} of #{n_images} test images right"
