package AI::MXLoom::Internal::Shorthand;

use v5.26;
use warnings;

use Symbol qw(qualify_to_ref);

use AI::MXLoom::Error;

# Not through Exporter, since the name must not also be a method of the namespace.
sub export {
    my ( $caller, $name, $package, @requested ) = @_;
    for my $unknown ( grep { $_ ne $name } @requested ) {
        AI::MXLoom::Error->throw( value => "$package exports '$name', not '$unknown'" );
    }
    my $glob = qualify_to_ref( $name, $caller );
    *{$glob} = sub : prototype() { return $package } if !*{$glob}{CODE};
    return publish( $name => $package );
}

# Other packages of the program have not imported the function, so there the word names a class.
sub publish {
    my ( $name, $package ) = @_;
    my $parents = \@{ *{ qualify_to_ref( 'ISA', $name ) } };
    @{$parents} = ($package) if !@{$parents} && $name ne $package;
    return;
}

1;
