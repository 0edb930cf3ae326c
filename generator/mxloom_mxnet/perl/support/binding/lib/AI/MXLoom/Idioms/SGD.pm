package AI::MXLoom::Idioms::SGD;

use v5.26;
use warnings;

use AI::MXLoom::Internal::Call;

# An updater keeps the master copy for a subclass, which may call these for the rest.
sub _keeps_master_copy {
    my ( $optimizer, $weight ) = @_;
    return ref $optimizer eq 'AI::MXLoom::SGD' && ref $weight && $optimizer->multi_precision && $weight->dtype eq 'float16';
}

$AI::MXLoom::Internal::Call::AROUND{'Optimizer.create_state'} = sub {
    my ( $next, $self, @arguments ) = @_;
    my ( $index, $weight ) = @arguments;
    return $next->(@arguments) if @arguments != 2 || !_keeps_master_copy( $self, $weight );
    my $master = $weight->astype('float32');
    return [ scalar $next->( $index, $master ), $master ];
};

$AI::MXLoom::Internal::Call::AROUND{'Optimizer.update'} = sub {
    my ( $next, $self, @arguments ) = @_;
    my ( $index, $weight, $gradient, $state ) = @arguments;
    return $next->(@arguments) if @arguments != 4 || ref $state ne 'ARRAY' || !_keeps_master_copy( $self, $weight );
    my ( $momentum, $master ) = @{$state};
    $next->( $index, $master, $gradient->astype('float32'), $momentum );
    $weight->assign( $master->astype('float16') );
    return;
};

1;

__END__

=head1 NAME

AI::MXLoom::Idioms::SGD - C<multi_precision> in a loop of your own

=head1 DESCRIPTION

With C<multi_precision> and a float16 weight, C<< create_state( $index, $weight ) >> gives the momentum and a float32
copy of the weight, and C<< update( $index, $weight, $gradient, $state ) >> computes on that copy.

=cut
