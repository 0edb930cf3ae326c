package AI::MXLoom::Idioms::Shuffles;

use v5.26;
use warnings;

use AI::MXLoom::Internal::Call;
use AI::MXLoom::Internal::Subclass;

sub _follow_srand {
    return AI::MXLoom::Internal::Call::function( 'io.seed_shuffles', undef, int rand 2**48 );
}

$AI::MXLoom::Internal::Subclass::BEFORE{'RandomSampler.new'} = \&_follow_srand;
$AI::MXLoom::Internal::Subclass::BEFORE{$_} = sub { _follow_srand() if $_[0]{shuffle} }
  for qw(NDArrayIter.new DataLoader.new);

1;

__END__

=head1 NAME

AI::MXLoom::Idioms::Shuffles - orders that follow srand

=head1 DESCRIPTION

An iterator, a loader or a sampler that shuffles draws a seed from C<rand> when it is made, so C<srand> repeats
its orders. Once C<< mx->random->seed >> has been called, they follow that instead.

=cut
