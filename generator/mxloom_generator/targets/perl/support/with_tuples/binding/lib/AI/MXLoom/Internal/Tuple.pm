package AI::MXLoom::Internal::Tuple;

use v5.26;
use warnings;

# A tuple is a reference to an array of its items.

use AI::MXLoom::Internal::Encode;

$AI::MXLoom::Internal::Encode::ENCODER{tuple} = sub {
    my ( $type, $value ) = @_;
    return ref $value eq 'ARRAY' ? $AI::MXLoom::Internal::Encode::ENCODER{record}->( $type, $value ) : ();
};

$AI::MXLoom::Internal::Decode::DECODER{tuple} = sub {
    my ( $type, $items ) = @_;
    return [ map { AI::MXLoom::Internal::Decode::decode( $type->{parts}[$_], $items->[$_] ) } keys @{$items} ];
};

1;
