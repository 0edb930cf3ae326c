package AI::MXLoom::RNN::ConvCell;

use v5.26;
use warnings;

use parent 'AI::MXLoom::RNN::Cell';

use constant { REQUIRED => AI::MXLoom::Idioms::Arguments::REQUIRED, SYM => AI::MXLoom->sym };

sub _default_prefix { return 'ConvRNN_' }

sub _parameters {
    my ($class) = @_;
    return (
        2,
        input_shape => REQUIRED,
        num_hidden  => REQUIRED,
        ( map { $_ => [ 3, 3 ] } qw(h2h_kernel i2h_kernel) ),
        ( map { $_ => [ 1, 1 ] } qw(h2h_dilate i2h_stride i2h_pad i2h_dilate) ),
        ( map { ( "${_}_initializer" => undef ) } qw(i2h_weight h2h_weight i2h_bias h2h_bias) ),
        activation  => sub { SYM->LeakyReLU( @_, act_type => 'leaky', slope => 0.2 ) },
        forget_bias => undef,
        conv_layout => 'NCHW',
        prefix      => $class->_default_prefix,
        params      => undef,
    );
}

sub _set_up {
    my ($self) = @_;
    my ( $kernel, $dilation ) = @{$self}{qw(h2h_kernel h2h_dilate)};
    $self->_refuse("h2h_kernel must be odd, not (@{$kernel})") if grep { $_ % 2 == 0 } @{$kernel};
    $self->{h2h} = { kernel => $kernel, dilate => $dilation, pad => [ map { $dilation->[$_] * ( $kernel->[$_] - 1 ) / 2 } keys @{$kernel} ] };
    $self->{i2h} = { map { $_ => $self->{"i2h_$_"} } qw(kernel stride pad dilate) };
    my $probe = SYM->Convolution( SYM->var('data'), num_filter => $self->{num_hidden}, layout => $self->{conv_layout}, name => 'probe', %{ $self->{i2h} } );
    my ( undef, @lengths ) = @{ $probe->infer_shape( data => $self->{input_shape} )->outputs->[0] };
    $self->{state_shape} = [ 0, @lengths ];
    return $self->SUPER::_set_up;
}

sub _one_state { my ($self) = @_; return { shape => $self->{state_shape}, __layout__ => $self->{conv_layout} } }

sub _projected {
    my ( $self, $source, $data, $name ) = @_;
    my @settings = ( num_filter => $self->_width, layout => $self->{conv_layout}, name => "$name$source", %{ $self->{$source} } );
    return SYM->Convolution( $data, @{$self}{ "${source}_weight", "${source}_bias" }, @settings );
}

package AI::MXLoom::RNN::ConvLSTMCell {
    use mro 'c3';
    use parent -norequire, qw(AI::MXLoom::RNN::ConvCell AI::MXLoom::RNN::LSTMCell);
    sub _default_prefix { return 'ConvLSTM_' }
}

package AI::MXLoom::RNN::ConvGRUCell {
    use mro 'c3';
    use parent -norequire, qw(AI::MXLoom::RNN::ConvCell AI::MXLoom::RNN::GRUCell);
    sub _default_prefix { return 'ConvGRU_' }
}

1;

__END__

=head1 NAME

AI::MXLoom::RNN::ConvCell - cells whose inputs and states are images

=head1 SYNOPSIS

    mx->rnn->ConvLSTMCell( input_shape => [ 1, 3, 16, 16 ], num_hidden => 10 );

=head1 DESCRIPTION

C<ConvRNNCell>, C<ConvLSTMCell> and C<ConvGRUCell> project with convolutions. They also take C<i2h_kernel>,
C<i2h_stride>, C<i2h_pad>, C<i2h_dilate>, an odd C<h2h_kernel>, C<h2h_dilate>, C<conv_layout>, C<activation>,
C<forget_bias>, C<prefix>, C<params>, and an initializer for each weight and bias, such as C<i2h_weight_initializer>.

=cut
