package AI::MXLoom::DataParallelExecutorGroup;

use v5.26;
use warnings;

use Symbol qw(qualify_to_ref);

use AI::MXLoom::Idioms::Arguments;
use AI::MXLoom::Internal::Call;

my @PARAMETERS = (
    ( map { $_ => AI::MXLoom::Idioms::Arguments::REQUIRED } qw(symbol contexts data_shapes param_names) ),
    ( map { $_ => undef } qw(workload label_shapes shared_group logger fixed_param_names state_names) ),
    for_training     => 1,
    inputs_need_grad => 0,
    grad_req         => 'write',
);

sub _names {
    my ($shapes) = @_;
    return [ map { ref eq 'ARRAY' ? $_->[0] : $_->name } @{ $shapes // [] } ];
}

sub new {
    my ( $class, @arguments ) = @_;
    my %given = AI::MXLoom::Idioms::Arguments::named( "$class->new", 0, \@PARAMETERS, @arguments );
    my ( $data, $labels ) = map { _names( $given{$_} ) } qw(data_shapes label_shapes);
    my %is_known = map { $_ => 1 } @{$data}, @{$labels}, @{ $given{param_names} };
    my $shared   = $given{shared_group};
    my @others   = grep { !$is_known{$_} } @{ $given{symbol}->list_arguments };
    my $module   = AI::MXLoom::Module->new(
        $given{symbol},
        data_names        => $data,
        label_names       => $labels,
        context           => $given{contexts},
        work_load_list    => $given{workload},
        fixed_param_names => $given{fixed_param_names},
        state_names       => \@others,
    );
    $module->bind( %given{qw(data_shapes label_shapes for_training inputs_need_grad grad_req)},
        shared_module => $shared && $shared->{module} );
    $module->params_initialized(1);

    my $self = bless { module => $module, shared_data_arrays => $shared ? $shared->shared_data_arrays : [] }, $class;
    my @executors = @{ $self->execs };
    for my $at ( keys @executors ) {
        my $arrays = $executors[$at]->arg_dict;
        $self->{shared_data_arrays}[$at]{$_} = $arrays->{$_} for @{$data}, @{$labels}, @others;
    }
    return $self;
}

sub _internal {
    my ( $self, $name ) = @_;
    return AI::MXLoom::Internal::Call::method( 'Module.internals', $self->{module} )->{$name};
}

sub execs              { my ($self) = @_; return $self->{module}->executors }
sub shared_data_arrays { my ($self) = @_; return $self->{shared_data_arrays} }
sub param_names        { my ($self) = @_; return $self->_internal('param_names') }
sub aux_names          { my ($self) = @_; return $self->_internal('aux_names') }

sub grad_req {
    my ($self) = @_;
    my $requests = $self->_internal('requests');
    return { map { $_ => $requests->{$_} // 'null' } @{ $self->symbol->list_arguments } };
}

sub _by_context {
    my ( $self, $table, $names ) = @_;
    my @tables = map { $_->$table } @{ $self->execs };
    my @rows;
    for my $name ( @{$names} ) {
        push @rows, [ map { $_->{$name} } @tables ];
    }
    return \@rows;
}

sub param_arrays { my ($self) = @_; return $self->_by_context( arg_dict  => $self->param_names ) }
sub grad_arrays  { my ($self) = @_; return $self->_by_context( grad_dict => $self->param_names ) }
sub aux_arrays   { my ($self) = @_; return $self->_by_context( aux_dict  => $self->aux_names ) }

sub set_params {
    my ( $self, $arg_params, $aux_params, $allow_extra ) = @_;
    return $self->{module}->set_params( $arg_params, $aux_params, allow_missing => 1, allow_extra => $allow_extra // 0 );
}

sub get_params {
    my ( $self, @targets ) = @_;
    my $params = $self->{module}->get_params;
    for my $values ( $params->arg_params, $params->aux_params ) {
        my $arrays = shift @targets;
        $values->{$_}->copyto( $arrays->{$_} ) for keys %{$values};
    }
    return;
}

for my $name (
    qw(symbol data_shapes label_shapes reshape forward backward get_outputs get_input_grads),
    qw(get_states set_states update_metric install_monitor)
  )
{
    *{ qualify_to_ref($name) } = sub { my ( $self, @arguments ) = @_; return $self->{module}->$name(@arguments) };
}

1;

__END__

=head1 NAME

AI::MXLoom::DataParallelExecutorGroup - one executor on each context, each with its slice of a batch

=head1 SYNOPSIS

    my $group = AI::MXLoom::DataParallelExecutorGroup->new(
        symbol      => $symbol,
        contexts    => [ mx->cpu(0), mx->cpu(1) ],
        data_shapes => [ [ data => [ 32, 10 ] ] ],
        param_names => [qw(fc_weight fc_bias)],
    );

=head1 DESCRIPTION

The executors of a module, for a training loop of your own. C<new> also takes C<label_shapes>, C<workload>,
C<for_training>, C<inputs_need_grad>, C<grad_req>, C<fixed_param_names> and a C<shared_group>, whose parameter arrays
the new group uses.

C<execs> lists the executors. C<param_arrays>, C<grad_arrays> and C<aux_arrays> give, for each name, its array on each
context. C<get_params> copies the values, averaged over the contexts, into the arrays of two hashes. C<set_params>,
C<reshape>, C<forward>, C<backward>, C<get_outputs>, C<get_input_grads>, C<get_states>, C<set_states>,
C<update_metric> and C<install_monitor> are a module's.

=cut
