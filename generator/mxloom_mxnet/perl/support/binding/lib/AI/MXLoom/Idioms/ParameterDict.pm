package AI::MXLoom::Idioms::ParameterDict;

use v5.26;
use warnings;

use AI::MXLoom::Idioms::Table;
use AI::MXLoom::Internal::Call;

sub params { return bless AI::MXLoom::Internal::Call::accessor( 'ParameterDict.by_name', @_ ), 'AI::MXLoom::Idioms::Table' }

use overload '@{}' => sub { [ map { $_ => $_[0]->lookup($_) } $_[0]->keys ] }, fallback => 1;

1;

__END__

=head1 NAME

AI::MXLoom::Idioms::ParameterDict - parameters as a list of pairs

=head1 OPERATORS

C<@$parameters> is each name, followed by its parameter.

=head1 METHODS

=head2 params

The parameters by name, as an L<AI::MXLoom::Idioms::Table>.

=cut
