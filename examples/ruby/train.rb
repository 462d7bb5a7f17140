# frozen_string_literal: true

# Trains a 784-256-10 network to classify Fashion-MNIST.
# The data set is by Han Xiao, Kashif Rasul and Roland Vollgraf (Zalando Research, MIT licence).
# Usage: ruby train.rb [--device=NAME] [FOLDER [CHECKPOINT.safetensors, to save to and resume from]]

require "optparse"
require "tensor-glib"

DEVICE = ARGV.getopts("", "device:cpu").fetch("device")
FOLDER = ARGV.fetch(0, "/usr/share/datasets/fashion-mnist")
CHECKPOINT = ARGV[1]
N_EPOCHS = 10
BATCH_SIZE = 128

def read(name) = GTensor.load(File.join(FOLDER, "#{name}-ubyte.gz")).to_device(DEVICE)

def predict(model, images)
  pixels = images.reshape(-1, 784) / 255
  hidden = pixels.linear(model["hidden.weight"], model["hidden.bias"]).relu
  hidden.linear(model["output.weight"], model["output.bias"])
end

images, labels = %w[train-images-idx3 train-labels-idx1].map { read(_1) }
test_images, test_labels = %w[t10k-images-idx3 t10k-labels-idx1].map { read(_1) }

generator = GTensor::Generator.new(0)
generator.device = DEVICE
model = {
  "hidden.weight" => generator.uniform(:f32, [256, 784], -1.0 / 28, 1.0 / 28),
  "hidden.bias" => generator.uniform(:f32, [256], -1.0 / 28, 1.0 / 28),
  "output.weight" => generator.uniform(:f32, [10, 256], -1.0 / 16, 1.0 / 16),
  "output.bias" => generator.uniform(:f32, [10], -1.0 / 16, 1.0 / 16)
}
optimizer = GTensor::Optimizer.adam(model.values, learning_rate: 0.001)

n_done = 0
if CHECKPOINT && File.exist?(CHECKPOINT)
  saved = GTensor.load(CHECKPOINT)
  model.each { |name, parameter| parameter.assign(saved.fetch(name).to_device(DEVICE)) }
  optimizer.state = saved
  n_done = saved.fetch("epoch").to_i
end
model.each_value { |parameter| parameter.requires_grad = true }

(n_done + 1..N_EPOCHS).each do |epoch|
  order = GTensor::Generator.new(epoch).permutation(labels.size).to_device(DEVICE)
  losses = (0...order.size).step(BATCH_SIZE).map do |start|
    GTensor::Scope.open do
      picks = order.slice(start, start + BATCH_SIZE)
      loss = predict(model, images.take(picks, 0)).cross_entropy(labels.take(picks, 0))
      optimizer.zero_grad
      loss.backward
      optimizer.step
      loss.to_f
    end
  end
  right = GTensor::Scope.open { predict(model, test_images).argmax(1).eq(test_labels).mean }
  puts format("epoch %<epoch>d: loss %<loss>.4f, test accuracy %<percent>.2f%%",
              epoch:, loss: losses.sum / losses.size, percent: 100 * right.to_f)
  GTensor.save(CHECKPOINT, {**optimizer.state.to_h, **model, "epoch" => epoch}) if CHECKPOINT
end
