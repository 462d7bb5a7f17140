# frozen_string_literal: true

# Classifies Fashion-MNIST by the nearest class mean.
# The data set is by Han Xiao, Kashif Rasul and Roland Vollgraf (Zalando Research, MIT licence).
# Usage: ruby nearest-mean.rb [FOLDER]

require "tensor-glib"

FOLDER = ARGV.fetch(0, "/usr/share/datasets/fashion-mnist")

def read(name) = GTensor.load(File.join(FOLDER, "#{name}-ubyte.gz"))
def read_images(part) = read("#{part}-images-idx3").reshape([-1, 28 * 28]).astype(:f64)
def read_labels(part) = read("#{part}-labels-idx1")

images = read_images("train")
members = read_labels("train").one_hot(10).transpose
means = members.matmul(images) / members.sum(axis: 1, keep_dimensions: true)

# The squared distance, less the image's own squared length, which is the same for every class.
distances = means.square.sum(axis: 1) - (2 * read_images("t10k").matmul(means.transpose))
hits = distances.argmin(axis: 1).eq(read_labels("t10k"))
puts "#{hits.sum} of #{hits.size} test images right"
