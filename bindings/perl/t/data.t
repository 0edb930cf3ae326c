use v5.26;
use warnings;
use Test::More;

use AI::MXLoom        qw(mx);
use AI::MXLoom::Gluon qw(gluon);

package Squares {
    use parent -norequire, 'AI::MXLoom::Gluon::Data::Dataset';
    sub len { return 3 }
    sub at  { my ( undef, $position ) = @_; return $position**2 }
}

my $rows    = mx->nd->arange( stop => 20 );
my $dataset = gluon->data->ArrayDataset($rows);

subtest 'orders follow srand, until mx has a seed' => sub {
    for my $order (
        sub { mx->io->NDArrayIter( $rows, batch_size => 20, shuffle => 1 )->next->data->[0]->aslist },
        sub { gluon->data->DataLoader( $dataset, 20, shuffle => 1 )->list->[0]->aslist },
        sub { gluon->data->RandomSampler(20)->list },
      )
    {
        my ( $first, $again, $other ) = map { srand $_; "@{ $order->() }" } 1, 1, 2;
        is $again,   $first;
        isnt $other, $first;
    }
    my ( $first, $again ) = map { srand $_; mx->random->seed(1); "@{ gluon->data->RandomSampler(20) }" } 1, 2;
    is $again, $first;
};

subtest samplers => sub {
    my $sampler = gluon->data->SequentialSampler(3);
    is_deeply [ map { scalar <$sampler> } 1 .. 5 ], [ 0, 1, 2, undef, 0 ];
    is_deeply [ @{$sampler} ], [ 1, 2 ];
    is $sampler->len, 3;
    is_deeply gluon->data->BatchSampler( $sampler, 2 )->list, [ [ 0, 1 ], [2] ];
};

my $loader = gluon->data->DataLoader( Squares->new, 2 );
is $loader->len, 2;
is_deeply [ map { $_->aslist } @{ $loader->list } ], [ [ 0, 1 ], [4] ], 'a dataset may define len and at';
is scalar @{ mx->io->NDArrayIter( $rows, batch_size => 5 )->list }, 4;

done_testing;
