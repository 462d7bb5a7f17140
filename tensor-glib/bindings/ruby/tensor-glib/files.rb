# frozen_string_literal: true

require_relative "keywords"

# Loading and saving. A file is a path, an IO, a Gio::File, a GIO stream or a GLib::Bytes. Keywords
# are the setters of FileOptions, and also +progress+, a callable, and +cancellable+.
module GTensor
  LIST_OPTIONS = %i[columns columns_by_name missing_values column_names column_units titles].freeze
  private_constant :LIST_OPTIONS

  class << self
    # Gives a Tensor, or from a format with names a Hash of them.
    def load(file, cancellable: nil, **options)
      ending, place = classify(file.respond_to?(:readpartial) ? read_io(file) : file)
      tensors = Bundle.public_send("load#{ending}", place, file_options(options), cancellable).to_h
      tensors.keys == [""] ? tensors[""] : tensors
    end

    # Takes a Tensor, a Hash of them or a Bundle. An IO or a stream needs a +format+.
    def save(file, tensors, cancellable: nil, **options)
      content = to_content(tensors)
      if file.respond_to?(:syswrite)
        file.binmode.write(content.save_bytes(file_options(options), cancellable).to_s)
      else
        ending, place = classify(file)
        content.public_send("save#{ending}", place, file_options(options), cancellable)
      end
      nil
    end

    # Gives a Reader; or yields it, and closes it afterwards.
    def open(file, cancellable: nil, **options)
      ending, place = classify(file.respond_to?(:readpartial) ? read_io(file) : file)
      reader = Reader.public_send("open#{ending}", place, file_options(options), cancellable)
      block_given? ? yield(reader) : reader
    ensure
      reader&.close if block_given?
    end

    private

    def to_content(tensors)
      return tensors if tensors.is_a?(Bundle)

      tensors.is_a?(Hash) ? Bundle.from_hash(tensors) : Values.tensor(tensors, "save")
    end

    def read_io(io) = Values.bytes(io.read, "load")

    # Gives the suffix of the C function that takes this kind of file, and the argument for it.
    def classify(file)
      case file
      when Gio::File then ["_file", file]
      when Gio::InputStream, Gio::OutputStream then ["_stream", file]
      when GLib::Bytes then ["_bytes", file]
      else ["", file]
      end
    end

    def file_options(values)
      FileOptions.new.tap { |options| values.compact.each { set_option(options, _1, _2) } }
    end

    def choose_columns(options, columns)
      names, places = columns.partition { _1.is_a?(String) || _1.is_a?(Symbol) }
      return options.set_columns(places) if names.empty?
      raise TypeError, "columns takes either names or places, not both" unless places.empty?

      options.set_columns_by_name(names.map(&:to_s))
    end

    def set_list(options, key, items)
      return choose_columns(options, items) if key == :columns

      items = items.map { _1.is_a?(Numeric) ? _1.to_s : _1 } if key == :missing_values
      options.public_send("set_#{key}", items)
    end

    def set_option(options, key, value)
      if key == :progress
        options.signal_connect(key) { |_, done, total| value.call(done, total) }
      elsif LIST_OPTIONS.include?(key)
        set_list(options, key, Array(value))
      elsif FileOptions.method_defined?("set_#{key}", false)
        (value.is_a?(Hash) ? value : [[value]]).each { options.public_send("set_#{key}", *_1) }
      else
        raise ArgumentError, "unknown option #{key.inspect}"
      end
    end
  end

  # What Ruby adds to the introspected class.
  class Bundle
    def self.from_hash(tensors)
      new.tap { |bundle| tensors.each { |name, tensor| bundle.insert(name, tensor) } }
    end

    # A tensor's wrapper lives as long as the bundle's. Ruby-GNOME would otherwise give one again
    # that the collector has condemned but not yet swept, and crash on using it.
    module Members
      def insert(name, tensor)
        tensor = Values.tensor(tensor, "insert")
        super.tap { members[name.to_s] = tensor }
      end

      def lookup(name) = members[name.to_s] ||= super

      def freeze = members && super

      private

      def members = @members ||= {}
    end
    prepend Members
    private_constant :Members
    Keywords.accept(self, :insert, :lookup)

    def to_h = names.to_h { |name| [name, lookup(name)] }
  end

  # What Ruby adds to the introspected class.
  class Reader
    class << self
      alias open_shared_bytes open_bytes
      private :open_shared_bytes

      def open_bytes(bytes, *others, **keywords)
        open_shared_bytes(Values.lasting_bytes(bytes, "open_bytes"), *others, **keywords)
      end
      Keywords.accept(self, :open_bytes)
    end

    def [](name) = read(name)
    def metadata = metadata_keys.to_h { |key| [key, get_metadata(key)] }
  end
end
