package AI::MXLoom::RNN::FusedCell;

use v5.26;
use warnings;

use parent 'AI::MXLoom::RNN::Cell::Base';

use List::Util qw(pairkeys pairs pairvalues product sum0);

use AI::MXLoom::RNN::Cell;
use AI::MXLoom::RNN::Group;
use AI::MXLoom::RNN::ModifierCell;

use constant { REQUIRED => AI::MXLoom::Idioms::Arguments::REQUIRED, SYM => AI::MXLoom->sym };

my %PLAIN_CELL = ( lstm => 'AI::MXLoom::RNN::LSTMCell', gru => 'AI::MXLoom::RNN::GRUCell' );

sub _parameters {
    return (
        1,
        num_hidden     => REQUIRED,
        num_layers     => 1,
        mode           => 'lstm',
        bidirectional  => 0,
        dropout        => 0,
        get_next_state => 0,
        forget_bias    => 1,
        initializer    => undef,
        prefix         => undef,
        params         => undef,
    );
}

sub _set_up {
    my ($self) = @_;
    $self->{prefix} //= "$self->{mode}_";
    my $initializer = AI::MXLoom->init->FusedRNN( init => $self->{initializer}, %{$self}{qw(num_hidden num_layers mode bidirectional forget_bias)} );
    $self->{vector} = $self->params->get( 'parameters', init => $initializer );
    return;
}

sub _directions { my ($self) = @_; return $self->{bidirectional} ? qw(l r) : 'l' }
sub _ways       { my ($self) = @_; return $self->{bidirectional} ? 2       : 1 }
sub _gate_names { my ($self) = @_; return ( $PLAIN_CELL{ $self->{mode} } // 'AI::MXLoom::RNN::Cell' )->_gate_names }

sub state_info {
    my ($self) = @_;
    my $shape = [ $self->_ways * $self->{num_layers}, 0, $self->{num_hidden} ];
    return [ map { +{ shape => $shape, __layout__ => 'LNC' } } 1 .. ( $self->{mode} eq 'lstm' ? 2 : 1 ) ];
}

# The name and the shape of each gate's arrays, in the order of the operator's vector.
sub _parts {
    my ( $self, $first_width ) = @_;
    my ( $hidden, @weights, @biases ) = $self->{num_hidden};
    for my $layer ( 0 .. $self->{num_layers} - 1 ) {
        my %width = ( i2h => $layer ? $self->_ways * $hidden : $first_width, h2h => $hidden );
        for my $direction ( $self->_directions ) {
            for my $source (qw(i2h h2h)) {
                my @stems = map { "$self->{prefix}$direction${layer}_$source$_" } $self->_gate_names;
                push @weights, map { ( "${_}_weight" => [ $hidden, $width{$source} ] ) } @stems;
                push @biases,  map { ( "${_}_bias"   => [$hidden] ) } @stems;
            }
        }
    }
    return ( @weights, @biases );
}

sub unpack_weights {
    my ( $self, $given ) = @_;
    my %values = %{$given};
    my $vector = $self->_taken( \%values, $self->{vector}->name );
    my $rows   = $self->_ways * $self->{num_hidden} * ( () = $self->_gate_names );
    my $width  = ( $vector->size - sum0 map { product @{$_} } pairvalues $self->_parts(0) ) / $rows;
    $self->_refuse( $vector->size . ' values do not fit its layers' ) if $width < 1 || $width != int $width;
    my $start = 0;
    for ( pairs $self->_parts($width) ) {
        my ( $name, $shape ) = @{$_};
        my $end = $start + product @{$shape};
        $values{$name} = $vector->slice_axis( axis => 0, begin => $start, end => $end )->reshape($shape);
        $start = $end;
    }
    return \%values;
}

sub pack_weights {
    my ( $self, $given ) = @_;
    my %values = %{$given};
    my @parts  = map { $self->_taken( \%values, $_ )->reshape( [-1] ) } pairkeys $self->_parts(0);
    return { %values, $self->{vector}->name => AI::MXLoom->nd->concatenate( \@parts ) };
}

sub _unroll {
    my ( $self, %given ) = @_;
    my $swapped = sub { index( $given{layout}, 'T' ) == 1 ? $_[0]->swapaxes( dim1 => 0, dim2 => 1 ) : $_[0] };
    my ( $outputs, @states ) = @{
        SYM->RNN(
            $swapped->( $self->_merged( $given{inputs}, %given ) ), $self->{vector}, @{ $given{begin_state} },
            %{$self}{qw(num_layers bidirectional mode)},
            state_size    => $self->{num_hidden},
            p             => $self->{dropout},
            state_outputs => $self->{get_next_state},
            name          => "$self->{prefix}rnn",
        )
    };

    # A node of their own, so that a module slices the states along the axis of the samples.
    return ( $swapped->($outputs), [ map { $_->identity( __layout__ => 'LNC' ) } @states ] );
}

sub _plain_cell {
    my ( $self, $prefix ) = @_;
    my $class = $PLAIN_CELL{ $self->{mode} };
    return $class->new( $self->{num_hidden}, prefix => $prefix ) if $class;
    return AI::MXLoom::RNN::Cell->new( $self->{num_hidden}, prefix => $prefix, activation => $self->{mode} =~ s/\Arnn_//r );
}

sub unfuse {
    my ($self) = @_;
    my ( $stack, $prefix ) = ( AI::MXLoom::RNN::SequentialCell->new, $self->{prefix} );
    for my $layer ( 0 .. $self->{num_layers} - 1 ) {
        $stack->add( AI::MXLoom::RNN::DropoutCell->new( $self->{dropout} ) ) if $layer && $self->{dropout} > 0;
        my @cells = map { $self->_plain_cell("$prefix$_${layer}_") } $self->_directions;
        $stack->add( @cells == 1 ? @cells : AI::MXLoom::RNN::BidirectionalCell->new( @cells, output_prefix => "${prefix}bi_$self->{mode}_$layer" ) );
    }
    return $stack;
}

1;

__END__

=head1 NAME

AI::MXLoom::RNN::FusedCell - all layers and steps as one operator

=head1 SYNOPSIS

    mx->rnn->FusedRNNCell( $num_hidden, num_layers => 2, mode => 'lstm', bidirectional => 0, dropout => 0 );

=head1 DESCRIPTION

The mode is C<lstm>, C<gru>, C<rnn_tanh> or C<rnn_relu>. It also takes C<get_next_state>, C<forget_bias>,
C<initializer>, C<prefix> and C<params>. It can only be unrolled.

=head1 METHODS

=head2 unfuse

A stack of plain cells that computes the same, from the unpacked weights.

=cut
