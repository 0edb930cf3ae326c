# AI::MXNet's ways of calling, which need only core modules.
use v5.26;
use warnings;
use FindBin ();
use lib "$FindBin::Bin/lib";
use Test::More;

use AI::MXLoom qw(mx);
use AI::MXLoom::Gluon qw(gluon);
use AI::MXLoom::TestUtils qw(almost_equal dies_like mlp2 check_consistency rand_sparse_ndarray);
use Helpers;

subtest 'class methods and operators as methods' => sub {
    ok !$INC{'PDL.pm'} && !$INC{'Mouse.pm'} && !$INC{'AI/MXLoom/RNN.pm'}, 'nothing optional was loaded';
    my $x = AI::MXLoom::NDArray->array( [ [ 1, 5 ], [ 3, 2 ] ] );
    is( AI::MXLoom::NDArray->sum($x)->asscalar, 11, 'a method as a class method' );
    is_deeply $x->maximum(3)->aslist,                             [ [ 3, 5 ], [ 3, 3 ] ], 'a function as a method';
    is_deeply mx->nd->_square_sum( $x->tostype('row_sparse'), axis => 1 )->aslist, [ 26, 13 ], 'an operator without a page';
    is_deeply mx->nd->ones( [ 2, 3, 4 ] )->moveaxis( 0, -1 )->shape, [ 3, 4, 2 ], 'moveaxis';
    is_deeply mx->nd->histogram( $x, bins => 2 )->[0]->aslist,    [ 2, 2 ], 'histogram';
    ok almost_equal( atan2( mx->nd->array( [ 1, -1 ] ), -1 ), [ atan2( 1, -1 ), atan2( -1, -1 ) ] ), 'atan2 knows its quadrant';
    is_deeply mx->nd->CachedOp( mx->sym->var('a') - mx->sym->var('b') )->( $x, $x * 3 )->aslist->[0], [ -2, -10 ], 'CachedOp';
    mx->nd->full( [ 2, 2 ], 7, out => $x );
    is $x->sum->asscalar, 28, 'out';
    like error_of { $x->nothing }, qr/method "nothing" via package "AI::MXLoom::NDArray" at \Q$0\E/, 'an unknown method';
    is q{} . AI::MXLoom::Context->cpu(1), 'cpu(1)', 'a context';
    isa_ok $x->tostype('csr'),              'AI::MXLoom::NDArray::CSR';
    isa_ok( AI::MXLoom::Gluon::L2Loss->new, 'AI::MXLoom::Gluon::Loss::L2Loss' );
    is( mx->sym->var( __layout__ => 'TN', name => 'x' )->attr('__layout__'), 'TN', 'an attribute before the name' );
    is_deeply mx->nd->sparse->csr_matrix( [ [ 5, 6 ], [ [ 1, 0 ], [ 0, 1 ] ] ] )->aslist, [ [ 0, 6 ], [ 5, 0 ] ], 'coordinates';
    is_deeply mx->nd->random->gamma( mx->nd->zeros(1), mx->nd->ones(1) )->aslist, [0], 'a gamma of no shape';
};

subtest 'invalid sparse indices' => sub {
    my $matrix = mx->nd->sparse->csr_matrix( [ [ 7, 8 ], [ 0, 5 ], [ 0, 1, 2 ] ], shape => [ 2, 3 ] );
    like error_of { $matrix->check_format }, qr/made with invalid indices/, 'check_format';
    like error_of { $matrix * 2 },           qr/made with invalid indices/, 'an operator';
};

subtest 'a group of executors' => sub {
    my $group = AI::MXLoom::DataParallelExecutorGroup->new(
        symbol      => mx->sym->FullyConnected( mx->sym->var('data'), num_hidden => 1, no_bias => 1, name => 'fc' ),
        contexts    => [ mx->cpu(0), mx->cpu(1) ],
        data_shapes => [ [ data => [ 2, 2 ] ] ],
        param_names => ['fc_weight'],
    );
    $group->set_params( { fc_weight => mx->nd->array( [ [ 1, 10 ] ] ) }, {} );
    $group->forward( mx->io->DataBatch( data => [ mx->nd->array( [ [ 1, 2 ], [ 3, 4 ] ] ) ] ) );
    is_deeply $group->get_outputs->[0]->aslist, [ [21], [43] ], 'the outputs are merged';
    $group->backward( [ mx->nd->ones( [ 2, 1 ] ) ] );
    is_deeply [ map { $_->aslist } @{ $group->grad_arrays->[0] } ], [ [ [ 1, 2 ] ], [ [ 3, 4 ] ] ], 'each context has its own gradient';
    is_deeply $group->grad_req, { data => 'null', fc_weight => 'write' }, 'grad_req';
    $group->get_params( my $weights = { fc_weight => mx->nd->zeros( [ 1, 2 ] ) }, {} );
    is_deeply $weights->{fc_weight}->aslist, [ [ 1, 10 ] ], 'get_params';
};

subtest 'autograd' => sub {
    my ( $gradients, $loss ) = mx->autograd->grad_and_loss( sub { $_[0] * $_[1]**2 }, 1 )->( map { mx->nd->array( [$_] ) } 2, 3 );
    is_deeply [ map { $_->asscalar } @{$gradients}, $loss ], [ 12, 18 ], 'grad_and_loss';
    is( mx->autograd->set_is_recording(1), 0, 'it was off' );
    is_deeply [ mx->autograd->is_recording, mx->autograd->is_training ], [ 1, 0 ], 'only recording is on';
    is( mx->autograd->set_is_recording(0), 1, 'it was on' );
};

subtest 'the attributes of a block' => sub {
    my $block = gluon->Block;
    $block->rate(0.5);
    is $block->rate, 0.5, 'any value';
    $block->inner( nn->Dense(1) );
    is_deeply [ $block->_children->keys ], ['inner'], 'only a block is a child';
    like error_of { $block->inner(1) }, qr/'inner' holds a Block/, 'it stays a block';
    my @warnings;
    local $SIG{__WARN__} = sub { push @warnings, @_ };
    $block->stack( [ $block->inner ] );
    $block->collect_params;
    is "@warnings", q{}, 'a list of registered blocks';
    $block->stack( { more => [ nn->Dense(1) ] } );
    $block->collect_params;
    like "@warnings", qr/the blocks in 'stack' are not registered/, 'a list of others';
};

subtest 'a master copy keeps small updates' => sub {
    my $sgd    = mx->optimizer->SGD( learning_rate => 1e-4, multi_precision => 1 );
    my $weight = mx->nd->ones( 1, dtype => 'float16' );
    my $state  = $sgd->create_state( 0, $weight );
    $sgd->update( 0, $weight, $weight->ones_like, $state ) for 1 .. 100;
    ok almost_equal( $weight, 0.99, 1e-3 );
};

subtest 'a momentum for an optimizer without one' => sub {
    my $module = mx->mod->new( symbol => mlp2(), label_names => undef );
    $module->bind( [ [ data => [ 1, 2 ] ] ] );
    $module->init_params;
    like error_of { $module->init_optimizer( optimizer => 'adam', optimizer_params => { momentum => 0.9 } ) }, qr/momentum/, 'is refused';
    $module->init_optimizer( optimizer => 'adam', optimizer_params => { momentum => 0, wd => 0.5 } );
    is $module->optimizer->wd, 0.5, 'unless it is 0';
};

subtest 'confidence' => sub {
    my $metric = mx->metric->create( 'confidence', 2, [ 0.5, 0.85 ] );
    $metric->update( [ mx->nd->array( [ 0, 1, 1 ] ) ], [ mx->nd->array( [ [ 0.9, 0.1 ], [ 0.8, 0.2 ], [ 0.1, 0.9 ] ] ) ] );
    is_deeply scalar $metric->get, [ 0.5, 1, 1, 1 ];
};

subtest 'unfused cells compute what the RNN operator does' => sub {
    mx->random->seed(1);
    my $data = mx->random->normal( 0, 1, [ 2, 3, 4 ] );
    for my $mode (qw(lstm gru rnn_tanh rnn_relu)) {
        my $fused = mx->rnn->FusedRNNCell( 5, mode => $mode, num_layers => 2, bidirectional => 1 );
        my $plain = $fused->unfuse;
        my ( $whole, $stepped ) = map { ( $_->unroll( 3, inputs => mx->sym->var('data'), merge_outputs => 1 ) )[0] } $fused, $plain;
        my $weights  = { "${mode}_parameters" => mx->random->normal( 0, 0.3, $whole->infer_shape( data => $data->shape )->arguments->[1] ) };
        my $unpacked = $fused->unpack_weights($weights);
        my ($expected) = @{ $whole->eval( data => $data, %{$weights} ) };
        ok almost_equal( $stepped->eval( data => $data, %{ $plain->pack_weights($unpacked) } )->[0], $expected ), $mode;
        ok almost_equal( values %{ $fused->pack_weights($unpacked) }, values %{$weights}, 0 ), 'packing undoes unpacking';
    }
    like error_of { mx->rnn->LSTMCell( 5, size => 1 ) }, qr/there is no argument 'size'/, 'an unknown argument';
};

subtest 'sentences' => sub {
    my ($sentences) = mx->rnn->encode_sentences( [ [qw(a b)], [qw(b c a)] ], invalid_label => 1 );
    is_deeply $sentences, [ [ 0, 2 ], [ 2, 3, 0 ] ], 'the numbers skip the invalid label';
    my %by_bucket = map { $_->bucket_key => [ $_->data->[0]->aslist->[0], $_->label->[0]->aslist->[0] ] }
      @{ mx->rnn->BucketSentenceIter( $sentences, 1, buckets => [ 2, 4 ], invalid_label => 1 ) };
    is_deeply \%by_bucket, { 2 => [ [ 0, 2 ], [ 2, 1 ] ], 4 => [ [ 2, 3, 0, 1 ], [ 3, 0, 1, 1 ] ] }, 'each label is the next word';
};

subtest 'tables and drawings' => sub {
    open local *STDOUT, '>', \my $table or die $!;
    mx->viz->print_summary( mlp2(), { data => [ 1, 2 ] } );
    like $table, qr/^Total params: 13010$/m, 'the parameters are counted';
    like mx->viz->plot_network( mx->sym->var('a"&\\') )->as_text, qr/label="a\\"&amp;\\\\"/, 'a name stays text';
};

subtest 'helpers for tests' => sub {
    ok dies_like( sub { die "a cause\n" }, qr/cause/ ) && !dies_like( sub { 1 }, qr/\A/ ), 'dies_like';
    is_deeply rand_sparse_ndarray( [ 3, 8 ], 'csr', density => 0.5, distribution => 'powerlaw' )->indptr->aslist, [ 0, 2, 6, 12 ], 'a power law';
    my $x = mx->sym->var('x');
    my $events = Test2::API::intercept( sub {
        check_consistency( [ map { $x->_mul_scalar( scalar => $_, name => 'y' ) } 1, 2 ], [ ( { ctx => mx->cpu, shapes => { x => [3] } } ) x 2 ] );
    } );
    is scalar( grep { $_->causes_fail } @{$events} ), 3, 'graphs that differ fail for both outputs and the gradient';
};

done_testing;
