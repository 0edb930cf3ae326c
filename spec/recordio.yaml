namespace: recordio
namespaces:
  recordio: {doc: "Files of records in MXNet's RecordIO format, and the records that hold labelled images."}

enums:
  RecordMode: {doc: Whether a file is read or written., values: [r, w]}
  RecordKeyKind: {doc: What the keys of an index are., values: [whole_number, text]}

unions:
  RecordLabel: {doc: One label or several., of: [float, array]}

records:
  IRHeader:
    doc: What precedes an image in its record. `pack` sets `flag` to the number of labels, or to 0 for a single one.
    fields: {flag: int, label: RecordLabel, id: int, id2: int}
  UnpackedRecord: {doc: A record's header and what follows it., fields: {header: IRHeader, content: bytes}}
  UnpackedImage: {doc: "A record's header and its image, blue first.", fields: {header: IRHeader, image: array}}

objects:
  MXRecordIO:
    doc: Reads or writes the records of a file in order. Each record is in the file once `write` returns.
    runtime: data.recordio.MXRecordIO
    copyable: true
    helpers: [formats.records.RecordFile]
    constructor: {params: {uri: path, flag: {type: RecordMode, mismatch: value}}}
    properties:
      uri: {type: string, doc: The file's name.}
      writable: {type: bool, doc: Whether it is a writer.}
      is_open: {type: bool, doc: Whether the file is open.}
    methods:
      open: {doc: Opens the file again. A writer empties it., mutates: true}
      close: {doc: Closes the file., mutates: true, closes: true}
      reset: {doc: Goes back to the first record. A writer empties the file., mutates: true}
      tell: {doc: The offset in bytes of the next record., returns: int}
      read: {doc: "The next record, or none at the end.", returns: "bytes?", mutates: true}
      write: {doc: Appends a record of less than 512 MiB., params: {buf: bytes}, mutates: true}
  MXIndexedRecordIO:
    doc: A file of records with an index, which finds them by key.
    runtime: data.recordio.MXIndexedRecordIO
    extends: MXRecordIO
    constructor:
      params: {idx_path: path, uri: path, flag: {type: RecordMode, mismatch: value}, key_type: RecordKeyKind = whole_number}
    properties:
      idx_path: {type: string, doc: The name of the index.}
      keys: {type: list<Key>, doc: The keys in the order of the index.}
      idx: {type: "map<Key, int>", runtime: offsets, doc: The offset in bytes of each key's record.}
    methods:
      seek: {doc: Makes this key's record the next one., params: {idx: Key}, mutates: true}
      read_idx: {doc: This key's record., params: {idx: Key}, returns: bytes, mutates: true}
      write_idx: {doc: Appends a record under a key., params: {idx: Key, buf: bytes}, mutates: true}

functions:
  pack: {doc: A record of a header and any bytes., params: {header: IRHeader, s: bytes}, returns: bytes, runtime: formats.records.pack}
  unpack: {doc: The parts of what `pack` made., params: {s: bytes}, returns: UnpackedRecord, spread: true, runtime: formats.records.unpack}
  pack_img:
    doc: A record of a header and an image, whose channels are in the order blue, green, red.
    params:
      header: IRHeader
      img: ArrayLike
      quality: {type: int, default: 95, min: 0, max: 100, doc: "For a PNG it is the compression, up to 9."}
      img_fmt: string = .jpg
    returns: bytes
    runtime: data.recordio.pack_img
  unpack_img:
    doc: The header and the decoded image.
    params: {s: bytes, iscolor: {type: int, default: -1, min: -1, max: 1, doc: "1 gives three channels, 0 gray, and -1 what is stored."}}
    returns: UnpackedImage
    spread: true
    runtime: data.recordio.unpack_img
