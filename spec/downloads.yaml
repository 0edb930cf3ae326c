namespace: gluon.utils

functions:
  download:
    doc: Fetches a file, unless it is there already with the right hash, and returns its path. A failure leaves no partial file.
    params:
      url: string
      path: {type: "path?", doc: "A file or a folder; by default the current folder."}
      overwrite: bool = false
      sha1_hash: string?
      retries: {type: int, default: 5, min: 0, mismatch: assertion}
      verify_ssl: bool = true
    returns: string
    runtime: data.downloads.download
    long_running: true
  check_sha1:
    doc: Whether a file has this SHA-1 hash, in hexadecimal.
    params: {filename: path, sha1_hash: string}
    returns: bool
    runtime: data.downloads.check_sha1
  replace_file: {doc: "Renames a file over another, atomically.", params: {src: path, dst: path}, runtime: data.downloads.replace_file}
  repository_url:
    aliases: [_get_repo_url]
    doc: Where data sets and models are downloaded from, which `MXNET_GLUON_REPO` can change.
    returns: string
    typing: dynamic
    runtime: data.downloads.repository_url
  repository_file_url:
    aliases: [_get_repo_file_url]
    doc: The address of a file there.
    params: {namespace: string, filename: string}
    returns: string
    typing: dynamic
    runtime: data.downloads.repository_file_url
