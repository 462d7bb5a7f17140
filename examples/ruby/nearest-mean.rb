# frozen_string_literal: true

# Classifies Fashion-MNIST by the nearest class mean.
# The data set is by Han Xiao, Kashif Rasul and Roland Vollgraf (Zalando Research, MIT licence).
# Usage: ruby nearest-mean.rb [FOLDER]

require "tensor-glib"
require "zlib"

FOLDER = ARGV.fetch(0, "/usr/share/datasets/fashion-mnist")

def read_idx(name, header)
  data = Zlib.gunzip(File.binread(File.join(FOLDER, "#{name}-ubyte.gz")))
  GTensor::Tensor.from_bytes(:ui8, data, [data.bytesize])[header..]
end

def read_images(part) = read_idx("#{part}-images-idx3", 16).reshape([-1, 28 * 28]).astype(:f64)
def read_labels(part) = read_idx("#{part}-labels-idx1", 8)

images = read_images("train")
members = read_labels("train").one_hot(10).transpose
means = members.matmul(images) / members.sum(axis: 1, keep_dimensions: true)

# The squared distance, less the image's own squared length, which is the same for every class.
distances = means.square.sum(axis: 1) - (2 * read_images("t10k").matmul(means.transpose))
hits = distances.argmin(axis: 1).eq(read_labels("t10k"))
puts "#{hits.sum} of #{hits.size} test images right"
