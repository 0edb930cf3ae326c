package AI::MXLoom::RNN::Cell;

use v5.26;
use warnings;

use parent 'AI::MXLoom::RNN::Cell::Base';

use constant { REQUIRED => AI::MXLoom::Idioms::Arguments::REQUIRED, SYM => AI::MXLoom->sym };

sub _parameters { return ( 1, num_hidden => REQUIRED, activation => 'tanh', prefix => 'rnn_', params => undef ) }
sub _gate_names { return q{} }
sub _num_states { return 1 }
sub _width      { my ($self) = @_; return $self->{num_hidden} * ( () = $self->_gate_names ) }
sub _one_state  { my ($self) = @_; return { shape => [ 0, $self->{num_hidden} ], __layout__ => 'NC' } }
sub state_info  { my ($self) = @_; return [ map { $self->_one_state } 1 .. $self->_num_states ] }

sub _set_up {
    my ($self) = @_;
    $self->{i2h_bias_initializer} //= AI::MXLoom->init->LSTMBias( $self->{forget_bias} ) if defined $self->{forget_bias} && $self->_num_states == 2;
    $self->{$_} = $self->params->get( $_, init => $self->{"${_}_initializer"} ) for qw(i2h_weight i2h_bias h2h_weight h2h_bias);
    return;
}

# The source is `i2h` or `h2h`.
sub _projected {
    my ( $self, $source, $data, $name ) = @_;
    return SYM->FullyConnected( $data, @{$self}{ "${source}_weight", "${source}_bias" }, num_hidden => $self->_width, name => "$name$source" );
}

sub _gates {
    my ( $self, $joined, $name ) = @_;
    my $count = () = $self->_gate_names;
    return @{ SYM->split( $joined, num_outputs => $count, axis => index( $self->{conv_layout} // 'NC', 'C' ), name => $name ) };
}

sub _activated {
    my ( $self, $data, @name ) = @_;
    my $activation = $self->{activation} // 'tanh';
    return ref $activation ? $activation->( $data, @name ) : SYM->Activation( $data, act_type => $activation, @name );
}

sub call {
    my ( $self, $inputs, $states ) = @_;
    my $name = $self->_step_name;
    return $self->_step( $self->_projected( i2h => $inputs, $name ), $self->_projected( h2h => $states->[0], $name ), $states, $name );
}

sub _step {
    my ( $self, $i2h, $h2h, undef, $name ) = @_;
    my $output = $self->_activated( $i2h + $h2h, name => "${name}out" );
    return ( $output, [$output] );
}

package AI::MXLoom::RNN::LSTMCell {
    use parent -norequire, 'AI::MXLoom::RNN::Cell';

    sub _parameters { return ( 1, num_hidden => AI::MXLoom::RNN::Cell::REQUIRED, forget_bias => 1, prefix => 'lstm_', params => undef ) }
    sub _gate_names { return qw(_i _f _c _o) }
    sub _num_states { return 2 }

    sub _step {
        my ( $self, $i2h, $h2h, $states, $name ) = @_;
        my %gate;
        @gate{qw(i f c o)} = $self->_gates( $i2h + $h2h, "${name}slice" );
        $gate{$_} = $gate{$_}->Activation( act_type => 'sigmoid', name => "$name$_" ) for qw(i f o);
        my $candidate = $self->_activated( $gate{c}, name => "${name}c" );
        my $memory    = ( $gate{f} * $states->[1] )->elemwise_add( $gate{i} * $candidate, name => "${name}state" );
        my $output    = $gate{o}->elemwise_mul( $self->_activated($memory), name => "${name}out" );
        return ( $output, [ $output, $memory ] );
    }
}

package AI::MXLoom::RNN::GRUCell {
    use parent -norequire, 'AI::MXLoom::RNN::Cell';

    sub _parameters { return ( 1, num_hidden => AI::MXLoom::RNN::Cell::REQUIRED, prefix => 'gru_', params => undef ) }
    sub _gate_names { return qw(_r _z _o) }

    sub _step {
        my ( $self, $i2h, $h2h, $states, $name ) = @_;
        my @given     = $self->_gates( $i2h, "${name}_i2h_slice" );
        my @kept      = $self->_gates( $h2h, "${name}_h2h_slice" );
        my $reset     = ( $given[0] + $kept[0] )->Activation( act_type => 'sigmoid', name => "${name}_r_act" );
        my $update    = ( $given[1] + $kept[1] )->Activation( act_type => 'sigmoid', name => "${name}_z_act" );
        my $candidate = $self->_activated( $given[2] + $reset * $kept[2], name => "${name}_h_act" );
        my $output    = ( ( 1 - $update ) * $candidate )->elemwise_add( $update * $states->[0], name => "${name}out" );
        return ( $output, [$output] );
    }
}

1;

__END__

=head1 NAME

AI::MXLoom::RNN::Cell - Elman's cell, long short-term memory and the gated recurrent unit

=head1 SYNOPSIS

    mx->rnn->RNNCell( $num_hidden, activation => 'tanh', prefix => 'rnn_', params => undef );
    mx->rnn->LSTMCell( $num_hidden, forget_bias => 1, prefix => 'lstm_', params => undef );
    mx->rnn->GRUCell( $num_hidden, prefix => 'gru_', params => undef );

=cut
