# Adopts the user's locale, then sends numbers through a graph that is saved as the argument.
use v5.26;
use warnings;
use locale;
use POSIX      qw(setlocale LC_ALL);
use AI::MXLoom qw(mx);

setlocale( LC_ALL, '' );
mx->sym->LeakyReLU( mx->sym->var('x') - 127.5, slope => 0.75 )->save( $ARGV[0] );
my $y = mx->sym->load( $ARGV[0] )->eval( x => mx->nd->array( [0.5] ) )->[0];
printf "%.2f\n", $y->asscalar;
