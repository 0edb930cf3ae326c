package AI::MXLoom::Idioms::DataDesc;

use v5.26;
use warnings;

use overload '@{}' => sub { [ $_[0]->name, $_[0]->shape ] }, fallback => 1;

1;

__END__

=head1 NAME

AI::MXLoom::Idioms::DataDesc - an input's description as a pair

=head1 OPERATORS

C<@$description> is its name and its shape.

=cut
