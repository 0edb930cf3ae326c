# The symbolic cells, beside Gluon's cells with the same weights.
use v5.26;
use warnings;
use File::Temp qw(tempdir);
use FindBin;
use JSON::PP   qw(decode_json);
use lib "$FindBin::Bin/lib";
use Test::More;

use AI::MXLoom            qw(mx);
use AI::MXLoom::TestUtils qw(almost_equal);
use Helpers;

my ( $rnn, $gluon, $data ) = ( mx->rnn, mx->gluon->rnn, mx->sym->var('data') );
my $x = sample( 2, 3, 2 );

sub flat { return map { ref eq 'ARRAY' ? flat( @{$_} ) : $_ } @_ }

sub weights_of {
    my ( $graph, $input ) = @_;
    my ( $names, $shapes ) = ( $graph->list_arguments, $graph->infer_shape( data => $input->shape )->arguments );
    return { ( map { $names->[$_] => sample( @{ $shapes->[$_] } ) * cos unpack '%32C*', $names->[$_] } keys @{$names} ), data => $input };
}

# The outputs and the states, and the weights that gave them.
sub unrolled {
    my ( $cell, $input, $weights, @settings ) = @_;
    my $graph = mx->sym->Group( [ flat( $cell->unroll( 3, $data, merge_outputs => 1, @settings ) ) ] );
    $weights //= weights_of( $graph, $input );
    return ( $graph->bind( mx->cpu, { %{$weights}, data => $input } )->forward, $weights );
}

sub agree {
    my ( $got, $expected, $name ) = @_;
    return ok @{$got} == @{$expected} && !grep( { !almost_equal( $got->[$_], $expected->[$_] ) } keys @{$got} ), $name;
}

sub like_gluon {
    my ( $name, $cell, $judge, $input, @settings ) = @_;
    my ( $results, $weights ) = unrolled( $cell, $input, undef, @settings );
    $judge->initialize;
    $judge->unroll( 3, $input, @settings );
    $_->set_data( $weights->{ $_->name } ) for $judge->collect_params->values;
    agree( $results, [ flat( $judge->unroll( 3, $input, merge_outputs => 1, @settings ) ) ], $name );
    return agree( ( unrolled( $cell, $input, $cell->pack_weights( $cell->unpack_weights($weights) ), @settings ) )[0], $results, "$name, repacked" );
}

sub stack {
    my ( $kit, @cells ) = @_;
    my $stack = $kit->SequentialRNNCell;
    $stack->add($_) for @cells;
    return $stack;
}

my %CELLS = (
    Elman         => sub { $_[0]->RNNCell( 3, prefix => 'a_' ) },
    relu          => sub { $_[0]->RNNCell( 3, activation => 'relu', prefix => 'a_' ) },
    LSTM          => sub { $_[0]->LSTMCell( 3, prefix => 'a_' ) },
    GRU           => sub { $_[0]->GRUCell( 3, prefix => 'a_' ) },
    residual      => sub { $_[0]->ResidualCell( $_[0]->GRUCell( 2, prefix => 'a_' ) ) },
    zoneout       => sub { $_[0]->ZoneoutCell( $_[0]->LSTMCell( 2, prefix => 'a_' ), 0.5, 0.25 ) },
    stack         => sub { stack( $_[0], $_[0]->LSTMCell( 3, prefix => 'a_' ), $_[0]->DropoutCell(0.5), $_[0]->ResidualCell( $_[0]->GRUCell( 3, prefix => 'b_' ) ) ) },
    bidirectional => sub { $_[0]->BidirectionalCell( $_[0]->LSTMCell( 2, prefix => 'a_' ), $_[0]->GRUCell( 3, prefix => 'b_' ) ) },
);
for my $name ( sort keys %CELLS ) {
    like_gluon( $name, ( map { $CELLS{$name}->($_) } $rnn, $gluon ), $x );
    like_gluon( "$name, time first", ( map { $CELLS{$name}->($_) } $rnn, $gluon ), sample( 3, 2, 2 ), layout => 'TNC' );
    my $cell = $CELLS{$name}->($rnn);
    is scalar @{ ( $cell->unroll( 3, $data, merge_outputs => 0 ) )[0] }, 3, "$name gives steps";
    next if $name eq 'bidirectional';
    my ( $results, $weights ) = unrolled( $cell, $x );
    $cell->reset;
    my ( $states, $output ) = $cell->begin_state;
    ( $output, $states ) = $cell->( $_, $states ) for @{ $data->split( num_outputs => 3, axis => 1, squeeze_axis => 1 ) };
    agree( mx->sym->Group( [ $output, @{$states} ] )->bind( mx->cpu, $weights )->forward, [ $results->[0]->slice( 'X', 2 ), @{$results}[ 1 .. $#{$results} ] ], "$name, stepped" );
}

for my $kind (qw(RNN LSTM GRU)) {
    my ( $make, $judge ) = ( "Conv${kind}Cell", "AI::MXLoom::Conv2D${kind}Cell" );
    my %shared = ( activation => 'tanh', prefix => 'a_' );
    like_gluon( $make, $rnn->$make( [ 1, 1, 4, 4 ], 2, %shared ), $judge->new( [ 1, 4, 4 ], 2, 3, 3, i2h_pad => 1, %shared ), sample( 1, 3, 1, 4, 4 ) );
    %shared = ( %shared, i2h_kernel => [ 2, 3 ], h2h_kernel => [ 3, 1 ], i2h_pad => [ 0, 1 ], i2h_dilate => [ 1, 2 ], h2h_dilate => [ 2, 1 ] );
    like_gluon( "a dilated $make", $rnn->$make( [ 1, 1, 5, 6 ], 2, %shared ), $judge->new( [ 1, 5, 6 ], 2, %shared ), sample( 1, 3, 1, 5, 6 ) );
    is_deeply $rnn->$make( [ 1, 1, 6, 4 ], 2, i2h_stride => [ 2, 1 ] )->state_info->[0], { shape => [ 0, 2, 3, 4 ], __layout__ => 'NCHW' }, "the state of $make";
    like error_of { $rnn->$make( [ 1, 1, 4, 4 ], 2, h2h_kernel => [ 3, 2 ] ) }, qr/must be odd/, 'an even kernel';
}

for my $settings ( [], [ mode => 'gru', num_layers => 2, bidirectional => 1 ], [ mode => 'rnn_relu', num_layers => 2, dropout => 0.5, prefix => 'own_' ] ) {
    for my $layout (qw(NTC TNC)) {
        my ( $fused, $input ) = ( $rnn->FusedRNNCell( 3, @{$settings} ), $layout eq 'NTC' ? $x : sample( 3, 2, 2 ) );
        my ( $results, $weights ) = unrolled( $fused, $input, undef, layout => $layout );
        my ( $plain, $gates ) = ( $fused->unfuse, $fused->unpack_weights($weights) );
        agree( $results, [ ( unrolled( $plain, $input, $plain->pack_weights($gates), layout => $layout ) )[0][0] ], "fused (@{$settings}) in $layout" );
        agree( ( unrolled( $fused, $input, $fused->pack_weights($gates), layout => $layout ) )[0], $results, 'and repacked' );
    }
}
my $fused = $rnn->FusedRNNCell( 3, num_layers => 2, bidirectional => 1, get_next_state => 1 );
is_deeply $fused->state_info, [ ( { shape => [ 4, 0, 3 ], __layout__ => 'LNC' } ) x 2 ], 'the states of a fused cell';
is_deeply [ map { $_->attr('__layout__') } @{ ( $fused->unroll( 3, $data ) )[1] } ], [qw(LNC LNC)], 'have their layout';
like error_of { $fused->unpack_weights( { lstm_parameters => sample(500) } ) }, qr/do not fit/,        'a vector of another length';
like error_of { $fused->( $data, [] ) },                                        qr/cannot be stepped/, 'a fused step';

sub nodes_of {
    my ( $cell, $operator ) = @_;
    my $graph = decode_json mx->sym->Group( [ flat( $cell->unroll(2) ) ] )->tojson;
    return grep { $_->{op} eq $operator } @{ $graph->{nodes} };
}
sub rates { return [ sort map { 0 + ( $_->{attrs}{p} // 0.5 ) } nodes_of( @_, 'Dropout' ) ] }
is_deeply rates( $rnn->ZoneoutCell( $rnn->RNNCell(2), 0.75, 0.25 ) ),                   [ 0.25, 0.25, 0.75, 0.75 ], 'the shares of zoneout';
is_deeply rates( $rnn->ZoneoutCell( $rnn->RNNCell(2) ) ),                               [],                         'which are 0 by default';
is_deeply rates( $rnn->DropoutCell(0) ),                                                [],                         'no dropout';
is_deeply rates( $rnn->FusedRNNCell( 2, num_layers => 2, dropout => 0.25 )->unfuse ), [ 0.25, 0.25 ],             'dropout between layers';
is_deeply rates( $rnn->FusedRNNCell( 2, num_layers => 2 )->unfuse ),                    [],                         'which is 0 by default';
is_deeply [ map { @{ $_->{attrs} }{qw(p)}, $_->{name} } nodes_of( $rnn->FusedRNNCell( 2, num_layers => 2, dropout => 0.25 ), 'RNN' ) ], [ 0.25, 'lstm_rnn' ], 'fused dropout';
is_deeply [ map { $_->{attrs}{slope} } nodes_of( $rnn->ConvRNNCell( [ 1, 1, 4, 4 ], 2 ), 'LeakyReLU' ) ], [ 0.2, 0.2 ], 'the default activation on images';

sub names { return join q{ }, map { $_->name } flat(@_) }
is names( $rnn->RNNCell(2)->unroll(2) ),  'rnn_t0_out rnn_t1_out rnn_t1_out',                     'the names of an Elman cell';
is names( $rnn->LSTMCell(2)->unroll(1) ), 'lstm_t0_out lstm_t0_out lstm_t0_state',                'of an LSTM';
is names( $rnn->ResidualCell( $rnn->GRUCell(2) )->unroll(1) ), 'gru_t0_out_plus_residual gru_t0_out', 'of a residual GRU';
is names( ( $CELLS{bidirectional}->($rnn)->unroll(2) )[0] ),   'bi_t0 bi_t1',                     'of two directions';
is_deeply [ map { $_->name, $_->attr('__layout__') } @{ $CELLS{stack}->($rnn)->begin_state( func => mx->sym->can('var') ) } ],
    [qw(a_begin_state_0 NC a_begin_state_1 NC b_begin_state_0 NC)], 'states as variables';
is_deeply $CELLS{stack}->($rnn)->state_shape, [ ( [ 0, 3 ] ) x 3 ], 'their shapes';
is scalar keys %{ $CELLS{stack}->($rnn)->params->_params }, 8, 'a stack has the variables of its cells';
is( ( $rnn->RNNCell(2)->unroll( 1, input_prefix => 'in_' ) )[0][0]->list_arguments->[0], 'in_t0_data', 'a variable for each step' );
like error_of { $rnn->RNNCell(2)->unroll( 2, [$data] ) },       qr/has 1 steps/, 'too few steps';
like error_of { $rnn->RNNCell(2)->unroll( 2, layout => 'NC' ) }, qr/has no T/,    'a layout without time';
like error_of { $rnn->LSTMCell(2)->unpack_weights( {} ) },      qr/weights lack/, 'missing weights';
like error_of { $rnn->LSTMCell },                               qr/'num_hidden' is missing/, 'a missing argument';
like error_of { $rnn->LSTMCell( 2, size => 1 ) },               qr/no argument 'size'/,      'an unknown one';
like error_of { $rnn->LSTMCell( 2, 3 ) },                       qr/too many/,                'one too many';

like error_of { $_->() }, qr/too many arguments/, 'the other settings go by name' for (
    sub { $rnn->RNNCell( 2, 'relu' ) }, sub { $rnn->GRUCell( 2, 'a_' ) }, sub { $rnn->FusedRNNCell( 2, 2 ) }, sub { $rnn->DropoutCell( 0, 'a_' ) },
    sub { $rnn->ConvRNNCell( [ 1, 1, 4, 4 ], 2, [ 3, 3 ] ) }, sub { $rnn->SequentialRNNCell(1) }, sub { $rnn->RNNParams( 'a_', 1 ) }, sub { AI::MXLoom::RNN::Cell::Base->new('a_') },
    sub { $rnn->BidirectionalCell( 1, 2, 'a_' ) }, sub { $rnn->ResidualCell( 1, 2 ) }, sub { $rnn->ZoneoutCell( 1, 0, 0, 0 ) }, sub { $rnn->RNNCell(2)->unroll( 1, $data, [] ) },
    sub { $rnn->encode_sentences( [], 1 ) }, sub { $rnn->BucketSentenceIter( [], 1, [2] ) },
);

my $shared = $rnn->RNNParams('own_');
is_deeply [ map { ( $_->unroll(1) )[0][0]->list_arguments->[1] } $rnn->RNNCell( 2, params => $shared ), AI::MXLoom::RNN::GRUCell->new( 2, params => $shared ) ], [ ('own_i2h_weight') x 2 ], 'cells share their variables';
is $rnn->ResidualCell( $rnn->RNNCell( 2, params => $shared ) )->params, $shared, 'also with one around them';
is_deeply [ map { $_->dtype, $_->aslist } map { $_->eval( mx->cpu )->[0] } @{ $rnn->ZoneoutCell( stack( $rnn, $rnn->RNNCell(1) ) )->begin_state( func => sub { my ( $F, %given ) = @_; $F->ones( %given, shape => [1] ) }, dtype => 'int8' ) } ],
    [ int8 => [1] ], 'states from any function, with its settings';
is names( $rnn->LSTMCell(2)->begin_state ), 'lstm_begin_state_0 lstm_begin_state_1', 'their names';

sub operators { my ($cell) = @_; return join q{ }, grep { !/\A_|data|weight|bias|begin|\A[a-z]+[0-9]/ } map { s/_output.*//r } @{ mx->sym->Group( [ flat( $cell->unroll(1) ) ] )->get_internals->list_outputs } }
is operators( $rnn->LSTMCell( 2, prefix => 'a_' ) ) =~ s/a_t0_//gr, 'i2h h2h slice slice slice slice o f i c state out', q{the nodes of an LSTM have MXNet's names};
is operators( $rnn->GRUCell( 2, prefix => 'a_' ) ) =~ s/a_t0_//gr, 'i2h _i2h_slice _i2h_slice _i2h_slice h2h _h2h_slice _h2h_slice _h2h_slice _z_act _r_act _h_act out', 'and those of a GRU';
is names( ( $rnn->FusedRNNCell( 2, bidirectional => 1 )->unfuse->unroll(1) )[0] ), 'lstm_bi_lstm_0t0', 'and of an unfused layer';
is_deeply [ map { ref( ( $_->unroll( 3, $data ) )[0] ) } $rnn->RNNCell(2), $rnn->FusedRNNCell(2), stack( $rnn, $rnn->FusedRNNCell(2) ) ], [ 'ARRAY', ('AI::MXLoom::Symbol') x 2 ], 'outputs keep their form by default';
my ( $whole, $vector ) = unrolled( $rnn->FusedRNNCell(2), $x );
agree( ( unrolled( $rnn->ResidualCell( $rnn->FusedRNNCell(2) ), $x, $vector ) )[0], [ $whole->[0] + $x ], 'a residual around a fused cell' );
is scalar @{ ( $rnn->ResidualCell( $rnn->FusedRNNCell(2) )->unroll( 3, $data, merge_outputs => 0 ) )[0] }, 3, 'in steps';
is_deeply $rnn->FusedRNNCell( 2, mode => 'gru' )->state_shape, [ [ 1, 0, 2 ] ], 'one state of one layer';
is_deeply $rnn->FusedRNNCell( 1, mode => 'rnn_tanh' )->unpack_weights( { rnn_tanh_parameters => sample(4) } )->{rnn_tanh_l0_i2h_weight}->shape, [ 1, 1 ], 'one input';
like error_of { $rnn->FusedRNNCell( 1, mode => 'rnn_tanh' )->unpack_weights( { rnn_tanh_parameters => sample(3) } ) }, qr/do not fit/, 'but not none';

# With a share of 1, training keeps what was there before: zeros at the first step.
my ( $zoneout, $start ) = ( $rnn->ZoneoutCell( $rnn->RNNCell( 2, prefix => 'a_' ), 1 - 1e-9, 1 - 1e-9 ), mx->sym->ones( [ 2, 2 ] ) );
$zoneout->unroll( 1, input_prefix => 'stale_' );
my $zoned = mx->sym->Group( [ flat( $zoneout->unroll( 3, $data, begin_state => [$start], merge_outputs => 1 ) ) ] );
agree( $zoned->bind( mx->cpu, weights_of( $zoned, $x ) )->forward( is_train => 1 ), [ [0], [1] ], 'zoneout in training' );

sub initial {
    my ( $cell, $name ) = @_;
    my $module = mx->mod->Module( ( $cell->unroll( 3, $data, merge_outputs => 1 ) )[0], label_names => [] );
    $module->bind( [ [ data => [ 2, 3, 2 ] ] ] );
    $module->init_params( mx->init->Zero );
    return $cell->unpack_weights( $module->_arg_params )->{$name}->aslist;
}
is_deeply [ map { initial( $rnn->LSTMCell( 1, @{$_} ), 'lstm_i2h_f_bias' ) } [], [ forget_bias => 3 ] ], [ [1], [3] ], 'the forget bias';
is_deeply [ map { initial( $rnn->FusedRNNCell( 1, @{$_} ), 'lstm_l0_i2h_f_bias' ) } [], [ forget_bias => 3 ] ], [ [1], [3] ], 'when fused';
is_deeply [ map { $rnn->$_( [ 1, 1, 4, 4 ], 2, forget_bias => 3 )->params->get('i2h_bias')->attr('__init__') ? 1 : 0 } qw(ConvLSTMCell ConvGRUCell) ], [ 1, 0 ], 'only an LSTM has one';
is_deeply initial( $rnn->FusedRNNCell( 1, initializer => mx->init->Constant(2) ), 'lstm_l0_h2h_o_weight' ), [ [2] ], 'a fused initializer';

my ( $folder, $cell ) = ( tempdir( CLEANUP => 1 ), $rnn->GRUCell(2) );
my ($graph) = $cell->unroll( 3, $data, merge_outputs => 1 );
my $weights = weights_of( $graph, $x );
$rnn->do_rnn_checkpoint( $cell, "$folder/even", 2 )->( $_, $graph, $weights, {} ) for 0 .. 3;
$rnn->do_rnn_checkpoint( [$cell], "$folder/each" )->( 0, $graph, $weights, {} );
is_deeply [ map { s{.*/}{}r } glob "$folder/*.params" ], [qw(each-0001.params even-0002.params even-0004.params)], 'checkpoints';
ok almost_equal( mx->nd->load("$folder/even-0002.params")->{'arg:gru_i2h_z_bias'}, $weights->{gru_i2h_bias}->slice( [ 2, 3 ] ) ), 'hold each gate';
ok almost_equal( ( $rnn->load_rnn_checkpoint( $cell, "$folder/even", 4 ) )[1]{gru_h2h_weight}, $weights->{gru_h2h_weight} ), 'and are packed again';

is_deeply [ $rnn->encode_sentences( [ [qw(a b)], ['a'] ] ) ], [ [ [ 0, 1 ], [0] ], { "\n" => -1, a => 0, b => 1 } ], 'words as numbers';
is_deeply [ $rnn->encode_sentences( [ [qw(a b)] ], invalid_label => 2, invalid_key => q{-}, start_label => 1 ) ], [ [ [ 1, 3 ] ], { q{-} => 2, a => 1, b => 3 } ], 'around the invalid one';
like error_of { $rnn->encode_sentences( [ ['a'] ], vocab => { b => 1 } ) }, qr/lacks 'a'/, 'a given vocabulary';

sub epoch {
    my ($batches) = @_;
    return [ sort { $a->[0] <=> $b->[0] } map { [ $_->bucket_key, $_->pad, $_->provide_label->[0]->shape, $_->data->[0]->aslist, $_->label->[0]->aslist ] } <$batches> ];
}
my $batches = $rnn->BucketSentenceIter( [ [ 1, 2 ], [ 1, 2 ], [ 3, 4, 5 ], [ 3, 4, 5 ], [ 3, 4, 5 ] ], 2 );
my $expected = [ [ 2, 0, [ 2, 2 ], [ ( [ 1, 2 ] ) x 2 ], [ ( [ 2, -1 ] ) x 2 ] ], [ 3, 0, [ 2, 3 ], [ ( [ 3, 4, 5 ] ) x 2 ], [ ( [ 4, 5, -1 ] ) x 2 ] ] ];
is_deeply epoch($batches), $expected, 'sentences in buckets';
$batches->reset;
is_deeply [ epoch($batches), $batches->batch_size, $batches->default_bucket_key ], [ $expected, 2, 3 ], 'after a reset';
my @warnings = warnings_of { $batches = $rnn->BucketSentenceIter( [ [1], [ 1 .. 4 ] ], 1, buckets => [ 3, 2 ], invalid_label => 0, layout => 'TN', dtype => 'int32', data_name => 'in' ) };
like "@warnings", qr/\A1 sentences are longer/, 'a sentence that fits none';
is_deeply [ map { $_->name, $_->dtype, $_->layout } @{ $batches->provide_data }, @{ $batches->provide_label } ], [qw(in int32 TN softmax_label int32 TN)], 'what it provides';
is_deeply epoch($batches), [ [ 2, 0, [ 2, 1 ], [ [1], [0] ], [ [0], [0] ] ] ], 'padded, with time first';
like error_of { $rnn->BucketSentenceIter( [ [1] ], 1, layout => 'C' ) }, qr/NT or TN/, 'another layout';
warnings_of { like error_of { $rnn->BucketSentenceIter( [ [1] ], 2 ) }, qr/no sentence fits/, 'too few sentences for any bucket' };

mx->random->seed(1);
my @sentences = map { [ ($_) x ( $_ > 10 ? 2 : 1 ) ] } 1 .. 20;
my @words     = map { $_->data->[0]->aslist->[0][0] } @{ $rnn->BucketSentenceIter( \@sentences, 1, buckets => [ 1, 2 ] ) };
is_deeply [ sort { $a <=> $b } @words ], [ 1 .. 20 ], 'an epoch has each sentence';
ok grep( { $_ > 10 } @words[ 0 .. 9 ] ), 'the buckets are mixed';
my ($batch) = @{ $rnn->BucketSentenceIter( [ @sentences[ 0 .. 9 ] ], 10, dtype => 'int32' ) };
isnt "@{ $batch->data->[0]->reshape(-1)->aslist }", "@{[ 1 .. 10 ]}", 'and so are the sentences of one';
is_deeply [ $batch->data->[0]->dtype, $batch->provide_data->[0]->name ], [qw(int32 data)], 'a batch describes itself';

done_testing;
