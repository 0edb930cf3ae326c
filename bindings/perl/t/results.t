use v5.26;
use warnings;
use File::Temp ();
use Test::More;

use AI::MXLoom        qw(mx);
use AI::MXLoom::Base;
use AI::MXLoom::Gluon qw(gluon);

sub shapes { return [ map { ref eq 'ARRAY' ? shapes( @{$_} ) : "@{ $_->shape }" } @_ ] }

package Elsewhere {
    ::is( mx->nd->ones(2)->size, 2, 'another package sees mx' );
    ::isa_ok( $_, 'AI::MXLoom::Gluon::Block' ) for gluon->nn->Dense(1), nn->Dense(1), rnn->LSTM(1);
}

package Both {
    use parent -norequire, 'AI::MXLoom::Gluon::HybridBlock';

    sub hybrid_forward {
        my ( $self, undef, $x ) = @_;
        my @outputs = ( $x + 1, $x->sum );
        return $self->{as_reference} ? \@outputs : @outputs;
    }
}

package Plain {
    use parent -norequire, 'AI::MXLoom::Gluon::Block';
    sub forward { my ( undef, $x ) = @_; return ( $x, $x->sum ) }
}

package Doubled {
    use parent -norequire, 'AI::MXLoom::Accuracy';
    sub get_name_value { my ($self) = @_; return { doubled => 2 * $self->SUPER::get_name_value->{accuracy} } }
}

my $x = mx->nd->ones( [ 2, 3 ] );

subtest metrics => sub {
    my ( $one, $several ) = map { mx->metric->create($_) } 'acc', [qw(acc mae)];
    $_->update( [ mx->nd->array( [ 0, 1 ] ) ], [ mx->nd->array( [ 0, 0 ] ) ] ) for $one, $several;
    is_deeply [ $one->get ], [ accuracy => 0.5 ];
    is scalar $one->get, 0.5;
    is_deeply [ $several->get ], [ [qw(accuracy mae)], [ 0.5, 0.5 ] ];
    is_deeply [ $several->get_name_value ], [ { accuracy => 0.5, mae => 0.5 } ];
};

subtest modules => sub {
    my $batches = mx->io->NDArrayIter( [ [0], [1], [2] ], label => [ 0, 1, 2 ], batch_size => 1 );
    my $data    = mx->sym->var('data');
    my ( $one, $two ) = map { mx->mod->Module( $_, label_names => [] ) } $data->reshape( [-1] ), mx->sym->Group( [ $data + 1, $data * 2 ] );
    for ( $one, $two ) {
        $_->bind( $batches->provide_data, for_training => 0 );
        $_->init_params;
    }
    is_deeply $one->score( $batches, 'acc' ),        { accuracy => 1 };
    is_deeply $one->score( $batches, Doubled->new ), { doubled  => 2 }, 'an override gives a hash too';
    is_deeply shapes( $one->predict($batches) ), ['3'];
    is scalar( $one->predict($batches) )->size, 3;
    is_deeply shapes( $two->predict($batches) ),                       [ '3 1', '3 1' ];
    is_deeply shapes( $one->predict( $batches, merge_batches => 0 ) ), [ ( ['1'] ) x 3 ];
    is_deeply [ @{ $batches->provide_data->[0] } ], [ data => [ 1, 1 ] ];
    $batches->reset;
    is scalar @{$batches}, 3;
    $one->save_checkpoint( my $prefix = File::Temp::tempdir( CLEANUP => 1 ) . '/net', 0 );
    is_deeply [ map { ref } mx->mod->load_checkpoint( $prefix, 0 ) ], [qw(AI::MXLoom::Symbol HASH HASH)];
    isa_ok mx->mod->load( $prefix, 0, label_names => [] ), 'AI::MXLoom::Module';
    is_deeply [ map { $_->[1] } $one->iter_predict($batches) ], [ 0, 1, 2 ];
};

package Listed {
    use parent -norequire, 'AI::MXLoom::Accuracy';
    sub get_name_value { my ($self) = @_; return $self->{values} }
}

subtest 'the order of values' => sub {
    tie my %ordered, 'AI::MXLoom::OrderedHash', map { $_ => 1 } qw(c a b);
    my @orders = map {
        ( my $metric = Listed->new )->{values} = $_;
        join q{}, keys %{ mx->metric->CompositeEvalMetric( [$metric] )->get_name_value };
    } \%ordered, { map { $_ => 1 } 'a' .. 'f' }, [ [ b => 1 ], [ a => 1 ] ];
    is_deeply \@orders, [qw(cab abcdef ba)];
};

subtest parameters => sub {
    my $params = gluon->nn->Dense( 1, prefix => 'a_' )->collect_params;
    is_deeply [ $params->keys ],                    [qw(a_weight a_bias)];
    is_deeply [ map { $_->name } $params->values ], [qw(a_weight a_bias)];
    is scalar $params->keys, 2;
    is_deeply [ map { ref ? $_->name : "$_:" } @{$params} ], [qw(a_weight: a_weight a_bias: a_bias)];
};

subtest gradients => sub {
    $x->attach_grad;
    my $y = sub { mx->autograd->record( sub { $x * 2 } ) };
    is_deeply shapes( mx->autograd->grad( $y->(), $x ) ),   ['2 3'];
    is_deeply shapes( mx->autograd->grad( $y->(), [$x] ) ), [ ['2 3'] ];
};

for my $hybridized ( 0, 1 ) {
    subtest "blocks, hybridized $hybridized" => sub {
        my ( $layer, $cell, $list, $reference ) = ( rnn->LSTM(4), rnn->LSTMCell(4), Both->new, Both->new );
        $reference->{as_reference} = 1;
        for ( $layer, $cell, $list, $reference ) {
            $_->initialize;
            $_->hybridize($hybridized);
        }
        my ( $steps, $stepped ) = ( mx->nd->ones( [ 5, 2, 3 ] ), [ '5 2 4', [ '1 2 4', '1 2 4' ] ] );
        for ( 1, 2 ) {
            is_deeply shapes( $layer->( $steps, $layer->begin_state(2) ) ),        $stepped;
            is_deeply shapes( scalar $layer->( $steps, $layer->begin_state(2) ) ), [$stepped];
            is_deeply shapes( $layer->($steps) ),                                  ['5 2 4'];
            is_deeply shapes( $cell->( $x, $cell->begin_state(2) ) ),              [ '2 4', [ '2 4', '2 4' ] ];
            is_deeply shapes( scalar $cell->( $x, $cell->begin_state(2) ) ),       ['2 4'];
            is_deeply shapes( $list->($x) ),                                       [ '2 3', '1' ];
            is_deeply shapes( scalar $list->($x) ),                                ['2 3'];
            is_deeply shapes( $reference->($x) ), $hybridized ? [ '2 3', '1' ] : [ [ '2 3', '1' ] ];
        }
    };
}
is_deeply shapes( scalar Plain->new->($x) ), ['2 3'], q{scalar context takes a forward's first output};

my $data = mx->sym->var('data');
is gluon->SymbolBlock( mx->sym->Group( [ $data + 1, $data + 2 ] ), $data )->( mx->sym->var('in') )->num_outputs, 2;

is_deeply shapes( ( $data + 1 )->eval( args => { data => $x } ) ), [ ['2 3'] ];

my $stack = nn->HybridSequential;
$stack->add( map { nn->Dense($_) } 4, 5, 6 );
$stack->initialize;
is_deeply shapes( $stack->slice( [ 0, 1 ] )->($x) ), ['2 5'];

is_deeply [ enumerate( [qw(a b)], [ 3, 4, 5 ] ) ], [ [ 0, 'a', 3 ], [ 1, 'b', 4 ] ];

done_testing;
