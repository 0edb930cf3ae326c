package AI::MXLoom::Internal::Place;

use v5.26;
use warnings;

# The file and line of the innermost code that is the user's.
sub of_caller {
    my ( $depth, @place ) = (0);
    while ( my ( $package, $file, $line ) = caller $depth++ ) {
        @place = ( $file, $line );
        last if $package !~ /\A(?:AI::MXLoom|Mouse|parent)(?:::|\z)/;
    }
    return @place;
}

1;
