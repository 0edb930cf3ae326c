title: Records and images
position: 20
rules:
  DATA-1:
    title: Record files
    text: >
      A record is stored as the magic number, its length, its bytes, and padding to four bytes. One
      that holds the magic number at a multiple of four is stored in parts, and read back whole. An
      index has a key, a tab and an offset on each line.
  DATA-2:
    title: Image records
    text: >
      An image record begins with the number of labels, a single label and two ids, in 24 bytes.
      Several labels follow as float32, and then the encoded image.
  DATA-3:
    title: Damaged records and images
    text: >
      A record that is cut short, or an image that cannot be decoded, is an error that names the
      file and the record's offset.
    difference: >
      MXNet's errors name neither.
  DATA-4:
    title: Images
    text: >
      A decoded image is uint8, with its channels last and red first. A size is a width and then a
      height. Resizing gives OpenCV's values.
  DATA-5:
    title: Augmenters and transforms
    text: >
      Each step returns the changed image. A step for detection moves the objects' boxes with the
      pixels. Saturation is measured from a gray that weighs red, green and blue.
    difference: >
      In MXNet's operators, and so in its transforms, the gray of saturation is made of blue alone.
  DATA-6:
    title: Iterators over images and sparse rows
    text: >
      A batch has its images' channels first. The iterators of `io` fill their last batch from the
      next epoch, say how many in `pad`, and begin that epoch after them.
  DATA-7:
    title: Iterators over iterators
    text: >
      Resizing, prefetching and wrapping a loader change neither the batches nor their order.
  DATA-8:
    title: Stored datasets
    text: >
      A dataset's sample is an image with its channels last, and its label. A file that is already
      in its place is not downloaded.
