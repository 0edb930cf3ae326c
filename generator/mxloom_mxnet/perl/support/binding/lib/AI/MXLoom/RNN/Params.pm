package AI::MXLoom::RNN::Params;

use v5.26;
use warnings;

use AI::MXLoom ();
use AI::MXLoom::Idioms::Arguments;

sub new {
    my ( $class, @arguments ) = @_;
    return bless { AI::MXLoom::Idioms::Arguments::named( 'RNNParams', 1, [ prefix => q{} ], @arguments ), variables => {} }, $class;
}

sub _params { my ($self) = @_; return $self->{variables} }

sub get {
    my ( $self, $name, @settings ) = @_;
    return $self->{variables}{"$self->{prefix}$name"} //= AI::MXLoom->sym->var( "$self->{prefix}$name", @settings );
}

1;

__END__

=head1 NAME

AI::MXLoom::RNN::Params - variables by name, which cells share by sharing this

=head1 METHODS

=head2 new

It takes a prefix.

=head2 get

The variable with the prefix and this name. If it is new, the further arguments are those of C<< mx->sym->var >>.

=cut
