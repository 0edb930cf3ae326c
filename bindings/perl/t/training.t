use v5.26;
use warnings;
use File::Temp qw(tempdir);
use Test::More;

use AI::MXLoom qw(mx);
use AI::MXLoom::TestUtils qw(almost_equal);

my $folder = tempdir( CLEANUP => 1 );

# One weight and the loss w**2, split evenly over the contexts.
sub toy {
    my ( $start, @devices ) = @_;
    my $weight = mx->gluon->Parameter( 'w', shape => [1] );
    $weight->initialize( mx->init->Constant($start), [ map { mx->cpu($_) } @devices ] );
    return ( $weight, mx->gluon->Trainer( [$weight], 'adam', { learning_rate => 0.1 } ) );
}

sub train {
    my ( $weight, $trainer, $steps ) = @_;
    my $copies = $weight->list_data;
    for ( 1 .. $steps ) {
        mx->autograd->record( sub { ( $_**2 / @{$copies} )->backward for @{$copies} } );
        $trainer->step(1);
    }
    return [ map { $_->asscalar } @{ $weight->list_data } ];
}

ok almost_equal( train( toy( 1, @{$_} ), 6 ), 0.414233 ), "the toy on @{$_}" for [0], [ 0, 1 ];
for my $devices ( [0], [ 0, 1 ] ) {
    my ( $weight, $trainer ) = toy( 1, 1 );
    my $halfway = train( $weight, $trainer, 3 )->[0];
    $trainer->save_states("$folder/states");
    ( $weight, $trainer ) = toy( $halfway, @{$devices} );
    $trainer->load_states("$folder/states");
    ok almost_equal( train( $weight, $trainer, 3 ), 0.414233 ), "resumed on @{$devices}";
    is $trainer->optimizer->num_update, 6, 'with its step count';
}

my $shapes = [ [ data => [ 2, 1 ] ] ];
sub linear { return mx->sym->FullyConnected( $_[1] // mx->sym->var('data'), num_hidden => 1, no_bias => 1, name => $_[0] ) }
sub batch  { return mx->io->DataBatch( [ mx->nd->ones( [ 2, 1 ] ) ], @_ ) }

my $module = mx->mod->Module( mx->sym->MakeLoss( linear('fc') ), label_names => [], context => [ mx->cpu(0), mx->cpu(1) ] );
$module->bind($shapes);
$module->init_params('ones');
$module->init_optimizer( optimizer_params => { learning_rate => 0 } );
$module->set_params( { fc_weight => mx->nd->full( [ 1, 1 ], 5 ) }, {} );
$module->forward_backward( batch() );
$module->update;
is $module->get_params->arg_params->{fc_weight}->asscalar, 5, 'an update keeps what set_params set';

my $buckets = mx->mod->BucketingModule( sub { ( $_[0] ? linear( extra => linear('fc') ) : linear('fc'), ['data'], [] ) }, 0 );
$buckets->bind($shapes);
$buckets->init_params('ones');
my $outcome = eval {
    $buckets->forward( batch( bucket_key => 1, provide_data => $shapes ) );
    join q{ }, keys %{ $buckets->get_params->arg_params };
} // $@;
like $outcome, qr/extra_weight/, 'a weight that the default bucket lacks is used or named';

my ( $row, $store ) = ( 16_777_217, mx->kv->create );
my @table = ( shape => [ $row + 1, 1 ] );
$store->init( 0, mx->nd->sparse->from_rows( [ [1], [2] ], [ $row - 1, $row ], @table ) );
my $out = mx->nd->sparse->zeros( 'row_sparse', @table );
$store->row_sparse_pull( 0, $out, row_ids => mx->nd->array( [$row], dtype => 'int64' ) );
is_deeply [ $out->indices->aslist, $out->data->aslist ], [ [$row], [ [2] ] ], 'int64 ids are exact';
my @warnings;
{
    local $SIG{__WARN__} = sub { push @warnings, @_ };
    $store->row_sparse_pull( 0, $out, row_ids => mx->nd->array( [$row] ) );
}
like "@warnings", qr/float32.* at \Q${\ __FILE__ }\E line/s, 'float32 ids warn';

mx->nd->save( "$folder/weights", { fc_weight => mx->nd->full( [ 1, 1 ], 3 ) } );
open my $file, '<:raw', "$folder/weights" or die $!;
my $weights = mx->nd->load_frombuffer( do { local $/ = undef; readline $file } );
my $graph   = mx->sym->load_json( linear('fc')->tojson );
is $graph->eval( %{$weights}, data => mx->nd->full( [ 1, 1 ], 2 ) )->[0]->asscalar, 6, 'a model from bytes';

my %buffer;
my $bound = linear('fc')->simple_bind( mx->cpu, shared_buffer => \%buffer, data => [ 2, 1 ] );
is $buffer{data}->size, 2, 'a shared buffer gains the new arrays';
is( mx->optimizer->create( 'sgd', learning_rate => '0.25' )->learning_rate, 0.25, 'a setting read from text' );

done_testing;
