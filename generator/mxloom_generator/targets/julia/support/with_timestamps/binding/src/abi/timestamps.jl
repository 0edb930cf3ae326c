
# A timestamp is a `DateTime` in UTC, which has milliseconds, and crosses as text.

struct Timestamp <: Crossing end

const TIMESTAMP = Timestamp()
const TIMESTAMP_FORMAT = Dates.DateFormat("yyyy-mm-ddTHH:MM:SS.sss")

crossing_fits(::Timestamp, value) = value isa Union{DateTime,String}
crossing_type(::Timestamp) = DateTime
crossing_from_wire(::Timestamp, text) = DateTime(text[1:23], TIMESTAMP_FORMAT)
crossing_to_wire(::Timestamp, value) = value isa DateTime ? Dates.format(value, TIMESTAMP_FORMAT) * "Z" : value
