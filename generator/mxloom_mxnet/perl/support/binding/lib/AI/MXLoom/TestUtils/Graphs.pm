package AI::MXLoom::TestUtils::Graphs;

use v5.26;
use warnings;

use Exporter   qw(import);
use List::Util qw(max);

use AI::MXLoom ();
use AI::MXLoom::Idioms::Arguments;

use constant REQUIRED => AI::MXLoom::Idioms::Arguments::REQUIRED;

our @EXPORT_OK = qw(mlp2 conv check_consistency);

my %TOLERANCE = ( float16 => 1e-1, float32 => 1e-3, float64 => 1e-5 );

sub mlp2 {
    my $sym    = AI::MXLoom->sym;
    my $hidden = $sym->var('data')->FullyConnected( num_hidden => 1000, name => 'fc1' );
    return $hidden->Activation( act_type => 'relu' )->FullyConnected( num_hidden => 10, name => 'fc2' );
}

sub conv {
    my $net = AI::MXLoom->sym->var('data');
    for my $stage ( 1, 2 ) {
        $net = $net->Convolution( num_filter => 32, kernel => [ 3, 3 ], stride => [ 2, 2 ], name => "conv$stage" );
        $net = $net->BatchNorm( name => "bn$stage" )->Activation( act_type => 'relu', name => "relu$stage" );
        $net = $net->Pooling( kernel => [ 2, 2 ], stride => [ 2, 2 ], pool_type => 'max', name => "mp$stage" );
    }
    return $net->Flatten( name => 'flatten' )->FullyConnected( num_hidden => 10, name => 'fc2' )->SoftmaxOutput( name => 'sm' );
}

sub check_consistency {
    my @arguments  = @_;
    my @parameters = ( sym => REQUIRED, ctx_list => REQUIRED, scale => 1, grad_req => 'write', arg_params => {}, aux_params => {}, tol => undef );
    my %given      = AI::MXLoom::Idioms::Arguments::named( 'check_consistency', 2, \@parameters, @arguments );
    my @bindings   = @{ $given{ctx_list} };
    my @symbols    = ref $given{sym} eq 'ARRAY' ? @{ $given{sym} } : ( $given{sym} ) x @bindings;
    require Test::More;
    Test::More::cmp_ok( scalar @bindings, '>', 1, 'there are bindings to compare' ) or return;
    if ( ref $given{sym} eq 'ARRAY' ) {
        Test::More::is( scalar @symbols, scalar @bindings, 'each binding has a symbol' ) or return;
    }
    for my $symbol (@symbols) {
        Test::More::is_deeply( $symbol->$_, $symbols[0]->$_, "$_ agrees" ) for qw(list_arguments list_outputs);
    }
    my @executors = map { $symbols[$_]->simple_bind( grad_req => $given{grad_req}, %{ $bindings[$_] } ) } keys @bindings;
    my %values    = %{ $given{arg_params} };
    my $arguments = $executors[0]->arg_dict;
    $values{$_} //= AI::MXLoom->random->normal( 0, $given{scale}, $arguments->{$_}->shape ) for keys %{$arguments};
    my @results = map { _results( $_, \%values, $given{aux_params}, $given{grad_req} ne 'null' ) } @executors;
    _compare( $results[0], $results[$_], $_, $given{tol} ) for 1 .. $#results;
    return $results[0];
}

sub _results {
    my ( $executor, $values, $states, $trains ) = @_;
    for my $name ( keys %{$values} ) {
        my $array = $executor->arg_dict->{$name};
        $array .= AI::MXLoom->nd->array( $values->{$name}, ctx => $array->context, dtype => $array->dtype );
    }
    $executor->aux_dict->{$_} .= $states->{$_} // 0 for keys %{ $executor->aux_dict };
    $executor->forward( is_train => 0 );
    my %results = map { $_ => $executor->output_dict->{$_}->copy } keys %{ $executor->output_dict };
    return \%results if !$trains;
    $executor->backward( $executor->forward( is_train => 1 ) );
    my ( $outputs, $gradients ) = ( $executor->output_dict, $executor->grad_dict );
    $results{"${_}_in_training"} = $outputs->{$_}   for keys %{$outputs};
    $results{"${_}_gradient"}    = $gradients->{$_} for grep { $gradients->{$_} } keys %{$gradients};
    return \%results;
}

sub _compare {
    my ( $expected, $got, $position, $tolerance ) = @_;
    require AI::MXLoom::TestUtils;
    for my $name ( sort keys %{$expected} ) {
        my @both    = grep { defined } $got->{$name}, $expected->{$name};
        my $allowed = $tolerance // max map { $TOLERANCE{ $_->dtype } // 0 } @both;
        Test::More::ok( @both == 2 && AI::MXLoom::TestUtils::almost_equal( @both, $allowed ), "$name agrees in binding $position" );
    }
    return;
}

1;

__END__

=head1 NAME

AI::MXLoom::TestUtils::Graphs - graphs for tests

=head1 FUNCTIONS

=head2 mlp2, conv

A perceptron of two layers, and a small convolutional network.

=head2 check_consistency

    check_consistency( sym => $symbol, ctx_list => [ map { { ctx => $_, shapes => { data => [ 2, 3 ] } } } @contexts ] );

Binds the symbol, or one symbol each, with every hash of C<simple_bind>'s arguments, and runs all on the same random
values. Each comparison with the first binding's outputs and gradients is one test, and it returns those by name. It
also takes C<scale>, C<grad_req>, C<arg_params>, C<aux_params> and C<tol>.

=cut
