use v5.26;
use warnings;
use FindBin;
use lib "$FindBin::Bin/lib";
use Test::More;

use AI::MXLoom qw(mx);
use AI::MXLoom::Gluon::NN qw(nn);
use Helpers;

is_deeply mx->nd->ones( @{$_} )->shape, [2], 'a shape by position, by name or in a hash'
  for [ [2] ], [2], ['2'], [ shape => [2] ], [ { shape => [2] } ], [ 2, { dtype => 'int8' } ];
is( mx->sym->var($_)->name, $_, 'any name for a variable' ) for qw(name shape 12), "\x{1F600}\x{e9}";
is( mx->sym->var( name => 12 )->name, '12', 'a number for a string' );

my $store = mx->kv->create;
$store->init( $_, mx->nd->ones(1) ) for qw(key value 12);
my @keys;
$store->set_updater( sub { push @keys, $_[0] } );
$store->push( 'value', mx->nd->ones(1) );
$store->push( value => mx->nd->ones(1), key => 'key' );
is_deeply \@keys, [qw(value key)], 'keys that are spelled like parameters';
ok error_of { $store->push( 12, mx->nd->ones(1) ) }, q{12 is not '12'};

like error_of { mx->nd->zeros( [2], cxt => mx->cpu ) }, qr/no argument 'cxt'; it takes shape, ctx/, 'an unknown name';
like error_of { nn->Dense( 2, activaton => 'relu' ) },  qr/no argument 'activaton'/, 'where an enum could stand';
like error_of { mx->nd->zeros( [2], shape => [3] ) },   qr/'shape' was given twice/;
like error_of { nn->Sequential( prefx => 'a' ) },       qr/no argument 'prefx'/, 'where a string could stand';
is( mx->cpu( device_id => 1, device_id => 2 ), 'cpu(2)', 'the last pair counts' );
like error_of { mx->cpu( 1, 2, 3 ) },                   qr/too many arguments/;
like error_of { mx->cpu->device_id(3) },                qr/can be read, but not set/;
like error_of { mx->cpu(18446744073709551615) },        qr/64 bits/;
like error_of { mx->nd->array( [ [1], [ 2, 3 ] ] ) },   qr/rows of equal length/;
like error_of { mx->nd->array( [ 1, 'x' ] ) },          qr/holds x/;
like error_of { AI::MXLoom::NDArray->new },             qr/cannot be constructed/;
like error_of { AI::MXLoom::NDArray->shape },           qr/must be called on an object/;
is( AI::MXLoom::Context->new( 'cpu', 2 ), 'cpu(2)', 'a class whose name is also that of a shortcut' );
is( AI::MXLoom::Gluon::NN::Dense->new( 2, prefix => 'a_' )->prefix, 'a_' );

my $loop = [];
push @{$loop}, $loop;
like error_of { mx->nd->array($loop) }, qr/contains itself/;
like error_of { mx->optimizer->create( 'sgd', wd => $loop ) }, qr/contains itself/;

my ( $error, $line ) = ( error_of { mx->nd->ones( shape => 'x' ) }, __LINE__ );
isa_ok $error, $_ for qw(AI::MXLoom::Error::InvalidType AI::MXLoom::Error);
is "$error", $error->message . " at @{[ __FILE__ ]} line $line.\n", q{an error has the caller's line};
is( ( mx->sym->var('x') + 1 )->origin, __FILE__ . ':' . __LINE__, 'and so has a node' );

is( mx->autograd->record( sub { mx->autograd->is_recording } ), 1, 'a scope gives the result of its block' );
error_of { mx->autograd->record( sub { die "early\n" } ) };
ok !mx->autograd->is_recording, 'and ends with an exception';
is mx->cpu(3)->as_default( sub { mx->nd->ones(1)->context } ), 'cpu(3)';

my $sum = mx->sym->var('z') + mx->sym->var('a');
my ($shapes) = $sum->infer_shape( z => [2] );
is_deeply $shapes, [ [2], [2] ], 'several results are a plain list';
is_deeply [ keys %{ $sum->simple_bind( mx->cpu, shapes => { z => [2] } )->arg_dict } ], [qw(z a)], 'maps keep their order';

done_testing;
