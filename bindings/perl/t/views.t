# The arrays and hashes that properties give, beside plain ones.
use v5.26;
use warnings;

use FindBin;
use lib "$FindBin::Bin/lib";
use Storable qw(dclone);
use Test::More;

use AI::MXLoom qw(mx);
use Helpers;

my @LIST_EDITS = (
    sub { push @{ $_[0] }, qw(x y) },
    sub { unshift @{ $_[0] }, qw(x y) },
    sub { pop @{ $_[0] } },
    sub { shift @{ $_[0] } },
    sub { $_[0][1] = 'x' },
    sub { delete $_[0][2] },
    sub { splice @{ $_[0] } },
    sub { splice @{ $_[0] }, 1 },
    sub { splice @{ $_[0] }, 0, 2, 'x' },
    sub { scalar splice @{ $_[0] }, 0, 2 },
    sub { $#{ $_[0] } = 0 },
    sub { @{ $_[0] } = qw(x y); 1 },
    sub { map { exists $_[0][$_] } 2, 3 },
);
for my $at ( keys @LIST_EDITS ) {
    my $metric = mx->metric->Accuracy( output_names => [qw(a b c)] );
    my ( $view, $copy, $plain ) = ( $metric->output_names, dclone( $metric->output_names ), [qw(a b c)] );
    my @expected = ( [ $LIST_EDITS[$at]->($plain) ], $plain );
    is_deeply [ [ $LIST_EDITS[$at]->($copy) ], $copy, $metric->output_names ], [ @expected, [qw(a b c)] ], "a copy takes edit $at alone";
    is_deeply [ [ $LIST_EDITS[$at]->($view) ], $view, $metric->output_names ], [ @expected, $plain ], 'and a view with its object';
}

my @HASH_EDITS = (
    sub { $_[0]{c} = 3 },
    sub { $_[0]{a} = '4' },
    sub { $_[0]{12} = 5 },
    sub { delete $_[0]{a} },
    sub { delete $_[0]{7} },
    sub { scalar delete $_[0]{absent} },
    sub { %{ $_[0] } = ( z => 1 ); 1 },
    sub { scalar %{ $_[0] }, exists $_[0]{a}, exists $_[0]{z} },
);
for my $at ( keys @HASH_EDITS ) {
    my ( $sgd, %start ) = ( mx->optimizer->SGD, a => 1, 7 => 2 );
    $sgd->lr_mult( {%start} );
    my ( $view, $copy, $plain ) = ( $sgd->lr_mult, dclone( $sgd->lr_mult ), {%start} );
    my @expected = ( [ $HASH_EDITS[$at]->($plain) ], $plain );
    is_deeply [ [ $HASH_EDITS[$at]->($copy) ], $copy, $sgd->lr_mult ], [ @expected, \%start ], "a copy of a hash takes edit $at alone";
    is_deeply [ [ $HASH_EDITS[$at]->($view) ], $view, $sgd->lr_mult ], [ @expected, $plain ], 'and a view with its object';
}

my ( $one, $two ) = map { mx->nd->full( 1, $_ ) } 1, 2;
my ( $batch, $block, $child ) = ( mx->io->DataBatch( [$one] ), mx->gluon->Block, mx->gluon->Block );
$block->register_child( $child, 'a' );
my ( $stale_list, $stale_hash ) = ( $batch->data, $block->registered_children );
$batch->data( [$two] );
$block->registered_children( {} );
( $stale_list->[0], $stale_hash->{a} ) = ( $one, $child );
is_deeply [ $batch->data->[0]->asscalar, keys %{ $block->registered_children } ], [ 1, 'a' ], 'storing what a stale view holds still changes the object';
my $names = ( my $metric = mx->metric->Accuracy( output_names => ['a'] ) )->output_names;
$metric->output_names(undef);
push @{$names}, 'b';
is_deeply $metric->output_names, ['b'], 'a change starts from the present list, or from none';

my $executor = mx->sym->var('x')->bind( mx->cpu, [$one] );
like error_of { $executor->arg_arrays->[ $_->[0] ] = $_->[1] }, qr/read-only/, 'a store into a read-only list' for [ 0, $two ], [ 1, $one ], [ 1, 0 ];
like error_of { $executor->arg_dict->{ $_->[0] } = $_->[1] },   qr/read-only/, 'or hash'                       for [ y => $one ], [ y => 0 ];
is error_of { mx->sym->var('x')->list_arguments->[0] = 1; $one->shape->[0] = 2 }, undef, 'any other result is a plain copy';

tie my %ordered, 'AI::MXLoom::OrderedHash', map { $_ => 1 } qw(a b c d);
my @visited;
while ( my $key = each %ordered ) {
    push @visited, $key;
    delete $ordered{b} if $key eq 'a';
    delete $ordered{a} if $key eq 'c';
}
is "@visited", 'a c d', 'each goes on after other keys are deleted';
%ordered = ( z => 1, y => 2 );
is_deeply [%ordered], [ z => 1, y => 2 ], 'an assignment replaces all';

my $sgd = mx->optimizer->SGD;
is error_of { my $read = $sgd->{momentum}; exists $sgd->{wd} }, undef, 'a key that names a method can be read';
like error_of { $_->{wd} = 1 }, qr/key 'wd' would not change the AI::MXLoom::SGD/, 'but not set, in a copy too' for dclone($sgd), $sgd, $sgd;
like error_of { mx->metric->CompositeEvalMetric( ['acc'] )->metrics->[0]{axis} = 1 }, qr/would not change/, 'and in an item of a list';
like error_of { mx->gluon->nn->Dense(1)->registered_parameters->{weight}{lr_mult} = 1 }, qr/would not change/, 'or of a hash';

done_testing;
