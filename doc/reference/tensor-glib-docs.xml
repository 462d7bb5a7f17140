<?xml version="1.0"?>
<!DOCTYPE book PUBLIC "-//OASIS//DTD DocBook XML V4.3//EN"
  "http://www.oasis-open.org/docbook/xml/4.3/docbookx.dtd" [
  <!ENTITY % local.common.attrib "xmlns:xi CDATA #FIXED 'http://www.w3.org/2003/XInclude'">
]>
<book id="index" xmlns:xi="http://www.w3.org/2003/XInclude">
  <bookinfo>
    <title>tensor-glib reference</title>
  </bookinfo>

  <chapter id="tensors">
    <title>Tensors</title>
    <xi:include href="xml/gtensor-tensor.xml"/>
    <xi:include href="xml/gtensor-data.xml"/>
    <xi:include href="xml/gtensor-create.xml"/>
    <xi:include href="xml/gtensor-views.xml"/>
    <xi:include href="xml/gtensor-names.xml"/>
    <xi:include href="xml/gtensor-copy.xml"/>
    <xi:include href="xml/gtensor-indexing.xml"/>
    <xi:include href="xml/gtensor-subscript.xml"/>
    <xi:include href="xml/gtensor-arrange.xml"/>
    <xi:include href="xml/gtensor-iterator.xml"/>
    <xi:include href="xml/gtensor-scope.xml"/>
    <xi:include href="xml/gtensor-ref-scope.xml"/>
  </chapter>

  <chapter id="element-types">
    <title>Element types</title>
    <xi:include href="xml/gtensor-data-type.xml"/>
    <xi:include href="xml/gtensor-data-types.xml"/>
    <xi:include href="xml/gtensor-scalar.xml"/>
    <xi:include href="xml/gtensor-half.xml"/>
  </chapter>

  <chapter id="operations">
    <title>Operations</title>
    <xi:include href="xml/gtensor-arithmetic.xml"/>
    <xi:include href="xml/gtensor-math.xml"/>
    <xi:include href="xml/gtensor-logic.xml"/>
    <xi:include href="xml/gtensor-reductions.xml"/>
    <xi:include href="xml/gtensor-statistics.xml"/>
    <xi:include href="xml/gtensor-curves.xml"/>
    <xi:include href="xml/gtensor-sort.xml"/>
    <xi:include href="xml/gtensor-generator.xml"/>
    <xi:include href="xml/gtensor-products.xml"/>
    <xi:include href="xml/gtensor-linalg.xml"/>
    <xi:include href="xml/gtensor-call.xml"/>
    <xi:include href="xml/gtensor-operation.xml"/>
  </chapter>

  <chapter id="expressions">
    <title>Expressions</title>
    <xi:include href="xml/gtensor-expression.xml"/>
    <xi:include href="xml/gtensor-evaluate.xml"/>
  </chapter>

  <chapter id="kernel-programs">
    <title>Kernel programs</title>
    <xi:include href="xml/gtensor-program.xml"/>
    <xi:include href="xml/gtensor-program-builder.xml"/>
  </chapter>

  <chapter id="gradients">
    <title>Gradients</title>
    <xi:include href="xml/gtensor-autograd.xml"/>
    <xi:include href="xml/gtensor-gradient-context.xml"/>
  </chapter>

  <chapter id="neural-networks">
    <title>Neural networks</title>
    <xi:include href="xml/gtensor-layers.xml"/>
    <xi:include href="xml/gtensor-convolution.xml"/>
    <xi:include href="xml/gtensor-activations.xml"/>
    <xi:include href="xml/gtensor-normalization.xml"/>
    <xi:include href="xml/gtensor-losses.xml"/>
    <xi:include href="xml/gtensor-optimizer.xml"/>
  </chapter>

  <chapter id="files">
    <title>Files</title>
    <xi:include href="xml/gtensor-files.xml"/>
    <xi:include href="xml/gtensor-bundle.xml"/>
    <xi:include href="xml/gtensor-reader.xml"/>
    <xi:include href="xml/gtensor-writer.xml"/>
    <xi:include href="xml/gtensor-file-options.xml"/>
    <xi:include href="xml/gtensor-csv-options.xml"/>
    <xi:include href="xml/gtensor-pixbuf.xml"/>
  </chapter>

  <chapter id="exchange">
    <title>Exchange</title>
    <xi:include href="xml/gtensor-dlpack.xml"/>
    <xi:include href="xml/gtensor-arrow.xml"/>
    <xi:include href="xml/gtensor-variant.xml"/>
  </chapter>

  <chapter id="the-library">
    <title>The library</title>
    <xi:include href="xml/gtensor-error.xml"/>
    <xi:include href="xml/gtensor-device.xml"/>
    <xi:include href="xml/gtensor-runtime.xml"/>
    <xi:include href="xml/gtensor-version.xml"/>
  </chapter>

  <chapter id="object-tree">
    <title>Object hierarchy</title>
    <xi:include href="xml/tree_index.sgml"/>
  </chapter>

  <index id="api-index-full">
    <title>Index</title>
    <xi:include href="xml/api-index-full.xml"/>
  </index>
  <index id="api-index-1.0" role="1.0">
    <title>New in 1.0</title>
    <xi:include href="xml/api-index-1.0.xml"/>
  </index>
  <xi:include href="xml/annotation-glossary.xml"/>
</book>
