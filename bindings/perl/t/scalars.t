use v5.26;
use warnings;
use POSIX ();
use Test::More;

use AI::MXLoom qw(mx);

my %READINGS = (
    printed      => sub { "key $_[0]" },
    matched      => sub { $_[0] =~ /3/ },
    'a hash key' => sub { +{ $_[0] => 1 } },
    divided      => sub { $_[0] / 7 },
);
for my $reading ( sort keys %READINGS ) {
    my ( $key, $store, $out ) = ( 3, mx->kv->create, mx->nd->zeros(1) );
    $store->init( $key, mx->nd->ones(1) );
    $READINGS{$reading}->($key);
    $store->pull( [$key], out => [$out] );
    is $out->asscalar, 1, "a key that was $reading";
}

my $rate = 2;
note "the rate is $rate";
is mx->optimizer->create( 'sgd', learning_rate => $rate )->learning_rate, 2, 'a printed setting is a number';

for my $index ( 0, '0' ) {
    my ( $sgd, $weight ) = ( mx->optimizer->SGD( learning_rate => 1 ), mx->nd->ones(1) );
    $sgd->set_lr_mult( { 0 => 0.25 } );
    mx->optimizer->get_updater($sgd)->( $index, mx->nd->ones(1), $weight );
    is $weight->asscalar, 0.75, 'a hash of multipliers answers to a number and to its digits';
    is_deeply [ keys %{ $sgd->lr_mult } ], [0];
}

is_deeply mx->nd->ones( [ POSIX::floor(2.5), sqrt 9 ] )->shape, [ 2, 3 ], 'a whole float is an integer';
is mx->nd->array( [ 9007199254740993, sqrt 4 ], dtype => 'int64' )->aslist->[0], 9007199254740993, 'and rounds no other';

is mx->autograd->is_recording, 0, 'a flag prints as a digit';

done_testing;
